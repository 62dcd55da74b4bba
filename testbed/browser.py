"""Arguments for a browser that trodden starts in a test or a benchmark."""

LOOPBACK_ONLY = (
    "'--proxy-bypass-list=*;<-loopback>' "
    "'--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE localhost , EXCLUDE 127.0.0.1'"
)
"""Any other host skips the proxy, and then does not resolve."""

_ADDRESS_BAR = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"
_OFF_IN_PLAYWRIGHT = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,ThirdPartyStoragePartitioning"
)
FOR_TESTS = f"{LOOPBACK_ONLY} --disable-features={_ADDRESS_BAR},{_OFF_IN_PLAYWRIGHT}"
"""Each window would spend a second on a popup that nobody opens. Chromium heeds only the last `--disable-features`."""
