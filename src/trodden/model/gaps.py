"""What a recording can lack, and the remedy. Learning says it, and so does a call that fails because of it."""

NO_CREDENTIALS = (
    "The recording holds no cookies and no Authorization header, so calls that need a login will be refused. "
    'Chrome leaves them out by default: in the DevTools settings turn on "Allow to generate HAR with sensitive data", '
    'choose "Export HAR (with sensitive data)", and learn that. Or use `trodden record`.'
)
NO_BODIES = (
    'Chrome drops the bodies of earlier pages even with "Preserve log", and Firefox cuts each at 1 MB '
    "(devtools.netmonitor.responseBodyLimit). Export a HAR before you leave each page, or use `trodden record`."
)
NO_ANSWER = (
    "The recording lacks the body of this route's answer, so trodden knows neither whether it only reads nor what "
    f"success looks like. {NO_BODIES}"
)
SOME_ANSWERS = f"The site's recording lacks the bodies of some answers, so no task uses those routes. {NO_BODIES}"
