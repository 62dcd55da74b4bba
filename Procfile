web: . docker/host.sh; exec trodden serve --host ${WEB_HOST:-127.0.0.1} --port ${WEB_PORT:-6969}
worker: . docker/host.sh; exec trodden worker --queue default --queue watch
browser: . docker/host.sh; exec trodden worker --queue browser
beat: . docker/host.sh; exec trodden beat
proxy: . docker/host.sh; exec trodden proxy ${PROXY_SITES:-localhost} --port ${PROXY_PORT:-8877}
