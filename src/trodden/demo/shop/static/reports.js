export async function salesReport(authorization) {
  const response = await fetch("/api/reports/sales", { headers: { Authorization: authorization } });
  return response.json();
}
