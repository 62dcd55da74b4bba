web: trodden serve --host ${WEB_HOST:-127.0.0.1} --port ${WEB_PORT:-6969}
worker: trodden worker --queue default
browser: trodden worker --queue browser
beat: trodden beat
proxy: trodden proxy ${PROXY_SITES:-localhost} --port ${PROXY_PORT:-8877}
