# Each line of the Procfile reads this first. It turns what a Procfile host provides into trodden's own variables.
# honcho makes up a PORT for every process, so a fleet on honcho that names its own broker is left as it is.
if [ -z "${HONCHO_PROCESS_NAME:-}" ] || [ -z "${TRODDEN_BROKER_URL:-}" ]; then
  export TRODDEN_DATABASE_URL="${TRODDEN_DATABASE_URL:-${DATABASE_URL:-}}"
  export TRODDEN_BROKER_URL="${TRODDEN_BROKER_URL:-${REDIS_URL:-}}"
  if [ -n "${PORT:-}" ]; then
    WEB_HOST="${WEB_HOST:-0.0.0.0}"
    WEB_PORT="${WEB_PORT:-$PORT}"
  fi
fi
