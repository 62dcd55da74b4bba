const API = "/api";
const csrf = document.querySelector("meta[name=csrf-token]")?.content;
const main = document.querySelector("main");

function send(method, path, body, headers = {}) {
  if (body) headers["Content-Type"] = "application/json";
  return fetch(API + path, { method, headers, body: body && JSON.stringify(body) });
}

async function keep(granting) {
  const response = await granting;
  if (response.ok) localStorage.tokens = await response.text();
  return response.ok;
}

const tokens = () => JSON.parse(localStorage.tokens);
const grant = () => keep(send("POST", "/token", undefined, { "X-CSRF-Token": csrf }));
const refresh = () => keep(send("POST", "/token/refresh", { refresh_token: tokens().refresh_token }));

async function bearer() {
  if (!localStorage.tokens) await grant();
  return `Bearer ${tokens().access_token}`;
}

async function office(method, path, body) {
  const response = await send(method, path, body, { Authorization: await bearer() });
  if (response.status !== 401) return response;
  await response.text();
  if (!(await refresh())) await grant();
  return send(method, path, body, { Authorization: await bearer() });
}

async function graphql(query, variables, headers = {}) {
  const response = await fetch("/graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify({ operationName: query.match(/\w+ (\w+)/)[1], query, variables }),
  });
  return (await response.json()).data;
}

const STORES = `query Stores($first: Int!, $after: String) {
  stores(first: $first, after: $after) { nodes { id town } pageInfo { endCursor hasNextPage } }
}`;
const STORE = `query Store($id: ID!) { store(id: $id) { id town street followers } }`;
const STORE_HOURS = `query StoreHours($id: ID!) { store(id: $id) { id hours } }`;
const FOLLOW_STORE = `mutation FollowStore($id: ID!) { follow(id: $id) { id followers } }`;

const api = {
  products: (offset) => send("GET", `/products?offset=${offset}&limit=6`),
  product: (slug) => send("GET", `/products/${slug}`),
  reviews: (slug) => send("GET", `/products/${slug}/reviews`),
  moreReviews: (slug, cursor) => send("GET", `/products/${slug}/reviews?cursor=${encodeURIComponent(cursor)}`),
  search: (query) => send("POST", "/search", { query }),
  files: () => send("GET", "/files"),
  file: (path) => send("GET", `/files/${path}`),
  me: () => send("GET", "/me"),
  stock: (key) => send("GET", `/stock?api_key=${key}`),
  cart: () => send("GET", "/cart"),
  addToCart: (product, quantity) => send("POST", "/cart/items", { product, quantity }, { "X-CSRF-Token": csrf }),
  clearCart: () => send("GET", "/cart/clear"),
  orders: (page) => office("GET", `/orders?page=${page}`),
  ordersByStatus: (status, page) => office("GET", `/orders?page=${page}&status=${status}`),
  orderStats: () => office("GET", "/orders/stats"),
  order: (orderId) => office("GET", `/orders/${orderId}`),
  annotateOrder: (orderId, note) => office("PATCH", `/orders/${orderId}`, { note }),
  customers: () => office("GET", "/customers"),
  moreCustomers: (since) => office("GET", `/customers?since=${encodeURIComponent(since)}`),
  customer: (customerId) => office("GET", `/customers/${customerId}`),

  // No screen calls these.
  categories: () => send("GET", "/categories"),
  removeFromCart: (slug) => send("DELETE", `/cart/items/${slug}`, undefined, { "X-CSRF-Token": csrf }),
  invoice: (orderId) => office("GET", `/orders/${orderId}/invoice`),
  cancelOrder: (orderId, reason) => office("POST", `/orders/${orderId}/cancel`, { reason }),
  storeHours: (id) => graphql(STORE_HOURS, { id }),
  salesReport: async () => (await import("./reports.js")).salesReport(await bearer()),
};

const json = async (answer) => (await answer).json();

function add(parent, tag, textContent = "", properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent, ...properties }));
}

const button = (parent, label, onclick) => add(parent, "button", label, { onclick });
const input = (parent, label, properties) => add(add(parent, "label", `${label} `), "input", "", properties);
const say = (text) => (document.querySelector("[role=status]").textContent = text);

function screen(title) {
  document.title = `${title} - Switchback Supply`;
  add(main, "h1", title);
  add(main, "p", "", { role: "status" });
}

// `load(position)` gives a page's records, and the next position if there is one.
async function pagedList(parent, moreLabel, position, load, show) {
  const list = add(parent, "ul");
  const more = button(parent, moreLabel, next);
  async function next() {
    const [records, following] = await load(position);
    for (const record of records) show(add(list, "li"), record);
    position = following;
    more.hidden = !following;
  }
  await next();
}

const productLink = (row, { name, price, slug }) => add(row, "a", `${name}, $${price}`, { href: `/products/${slug}` });

async function productsScreen() {
  screen("Products");
  const form = add(main, "form", "", { role: "search" });
  const words = input(form, "Search products", { type: "search", name: "query" });
  const results = add(main, "ol");
  button(form, "Search");
  form.onsubmit = async (event) => {
    event.preventDefault();
    const found = await json(api.search(words.value));
    results.replaceChildren();
    for (const product of found.results) productLink(add(results, "li"), product);
    say(`${found.count} found`);
  };
  const load = async (offset) => {
    const { items, total } = await json(api.products(offset));
    return [items, offset + 6 < total && offset + 6];
  };
  await pagedList(main, "More products", 0, load, productLink);
}

async function productScreen(slug) {
  const product = await json(api.product(slug));
  screen(product.name);
  add(main, "p", `${product.description} Price: $${product.price}`);
  button(main, "Add to cart", async () => say(`${(await json(api.addToCart(slug, 1))).quantity} in the cart`));
  add(main, "h2", "Reviews");
  const load = async (cursor) => {
    const page = await json(cursor ? api.moreReviews(slug, cursor) : api.reviews(slug));
    return [page.reviews, page.next_cursor];
  };
  await pagedList(main, "More reviews", null, load, (row, review) => row.append(`${review.rating}/5 ${review.text}`));
}

async function storesScreen() {
  screen("Stores");
  const detail = add(main, "section");
  async function open(id) {
    const { store } = await graphql(STORE, { id });
    detail.replaceChildren(`${store.street}, ${store.town} `);
    button(detail, "Follow", async () => {
      const { follow } = await graphql(FOLLOW_STORE, { id }, { Authorization: await bearer() });
      say(`${follow.followers} followers`);
    });
  }
  const load = async (after) => {
    const { stores } = await graphql(STORES, { first: 3, after });
    return [stores.nodes, stores.pageInfo.endCursor];
  };
  await pagedList(main, "More stores", null, load, (row, store) => button(row, store.town, () => open(store.id)));
}

async function helpScreen() {
  screen("Manuals and policies");
  const list = add(main, "ul");
  for (const { path } of await json(api.files())) {
    button(add(list, "li"), path, async () => say((await json(api.file(path))).content));
  }
  const form = add(main, "form");
  input(form, "Topic", { name: "topic" });
  input(form, "Message", { name: "message" });
  button(form, "Send feedback");
  form.onsubmit = async (event) => {
    event.preventDefault();
    const sent = fetch("/api/feedback", { method: "POST", headers: { "X-CSRF-Token": csrf }, body: new FormData(form) });
    say(`Your ticket is ${(await json(sent)).ticket}`);
  };
}

async function ordersScreen() {
  screen("Orders");
  const stats = await json(api.orderStats());
  add(main, "p", `${stats.open_count} of ${stats.order_count} are open.`);
  button(main, "Open orders", () => list((page) => api.ordersByStatus("open", page)));
  const [detail, listing] = [add(main, "section"), add(main, "section")];
  async function open(id) {
    const order = await json(api.order(id));
    detail.replaceChildren(`Order ${id} is ${order.status}, for $${order.total}.`);
    const note = input(detail, "Note");
    button(detail, "Save note", async () => say(`Saved: ${(await json(api.annotateOrder(id, note.value))).note}`));
  }
  function list(ask) {
    listing.replaceChildren();
    const load = async (page) => {
      const { orders, pages } = await json(ask(page));
      return [orders, page < pages && page + 1];
    };
    return pagedList(listing, "More orders", 1, load, (row, { id }) => button(row, `Order ${id}`, () => open(id)));
  }
  await list(api.orders);
}

async function customersScreen() {
  screen("Customers");
  const load = async (since) => {
    const response = await (since ? api.moreCustomers(since) : api.customers());
    const next = response.headers.get("Link")?.match(/<(.+)>/)[1];
    return [await response.json(), next && new URL(next).searchParams.get("since")];
  };
  const show = (row, { id, name }) => button(row, name, async () => say((await json(api.customer(id))).email));
  await pagedList(main, "More customers", null, load, show);
}

async function cartScreen() {
  screen("Cart");
  const me = await json(api.me());
  const { levels } = await json(api.stock(me.stock_api_key));
  add(main, "p", `Delivery to ${me.name}, ${me.address}`);
  const list = add(main, "ul");
  for (const { product, quantity } of (await json(api.cart())).lines) {
    add(list, "li", `${quantity} of ${product} (${levels[product].units} in stock)`);
  }
  button(main, "Empty the cart", async () => {
    await json(api.clearCart());
    list.replaceChildren();
    say("The cart is empty");
  });
  const restocks = new EventSource("/api/events");
  restocks.onmessage = (event) => add(main, "p", `Back in stock: ${JSON.parse(event.data).restocked}`);
  restocks.onerror = () => {
    restocks.close();
    add(main, "p", "No more news");
  };
}

const screens = {
  "": productsScreen,
  products: productScreen,
  stores: storesScreen,
  help: helpScreen,
  orders: ordersScreen,
  customers: customersScreen,
  cart: cartScreen,
};
const [, section, slug] = location.pathname.split("/");
screens[section](slug);
