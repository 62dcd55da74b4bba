"""What keeps a browser that trodden starts on loopback: any other host skips the proxy, and then does not resolve."""

LOOPBACK_ONLY = (
    "'--proxy-bypass-list=*;<-loopback>' "
    "'--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE localhost , EXCLUDE 127.0.0.1'"
)
