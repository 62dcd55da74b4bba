"""What every exported client carries with it. It imports only the standard library and httpx2, and runs on 3.11."""
