"""Finds and launches Chromium."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from playwright.async_api import Browser, Error
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import PlaywrightBrowserProvider

from titlecrawl.crawl.browser.errors import BrowserUnavailableError

LAUNCH_TIMEOUT_SECONDS = 20  # per executable

_EXECUTABLE_NAMES = (
    *("chromium-headless-shell", "chromium", "chromium-browser"),  # the first uses the fewest resources
    *("google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"),
)
_MACOS_EXECUTABLE_PATHS = tuple(
    f"{directory}/{name}.app/Contents/MacOS/{name}"
    for name in ("Chromium", "Google Chrome", "Microsoft Edge")
    for directory in ("/Applications", "~/Applications")
)
_INSTALL_HINT = f"Install one with: {shlex.quote(sys.executable)} -m playwright install --with-deps chromium"
# The browser has no network access, even by IP address. The crawler fulfills every request of a page.
_NETWORK_ISOLATION_FLAGS = (
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-quic"),
    *("--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy"),
)
# Chrome reads only the last --disable-features, so it must repeat the features that Playwright disables.
_PLAYWRIGHT_DISABLED_FEATURES = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,"
    "ThirdPartyStoragePartitioning,msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn"
)
_PERFORMANCE_FLAGS = (
    # Otherwise each window starts a renderer process for the popups of its address bar.
    f"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,{_PLAYWRIGHT_DISABLED_FEATURES}",
    *("--disable-gpu", "--blink-settings=imagesEnabled=false"),
    "--enable-features=RenderDocument:level/subframe",  # reuses a tab's main frame across navigations
)
# Chrome keeps a spare renderer process for the most recently used context, so alternating contexts start one process
# per page. Above the process limit it keeps no spare, and still never shares a process between contexts.
_NO_SPARE_PROCESS_FLAG = "--renderer-process-limit=1"


def find_installed_browsers(bundled_path: str) -> list[str]:
    """Return the executable that TITLECRAWL_BROWSER names, or else all installed browsers in order of preference."""
    if configured_name := os.environ.get("TITLECRAWL_BROWSER"):
        if executable_path := shutil.which(configured_name):
            return [executable_path]
        raise BrowserUnavailableError(
            f"TITLECRAWL_BROWSER is {configured_name}, which is not an executable. Correct or unset it. {_INSTALL_HINT}"
        )
    candidates = (*_EXECUTABLE_NAMES, *map(os.path.expanduser, _MACOS_EXECUTABLE_PATHS), bundled_path)
    return list(dict.fromkeys(filter(None, map(shutil.which, candidates))))


class ChromiumProvider(PlaywrightBrowserProvider):
    def __init__(self, config: Config, *, has_many_contexts: bool) -> None:
        super().__init__(config)
        self._flags = [
            *_NETWORK_ISOLATION_FLAGS,
            *_PERFORMANCE_FLAGS,
            *([_NO_SPARE_PROCESS_FLAG] if has_many_contexts else []),
        ]

    async def launch_browser(self) -> Browser:
        try:
            await self.start()
        except (Error, OSError) as error:
            raise BrowserUnavailableError(f"The Playwright driver did not start ({error}). {_INSTALL_HINT}") from None
        assert self.browser_type
        bundled_path = self.browser_type.executable_path
        failures = []
        for path in find_installed_browsers(bundled_path) or [bundled_path]:
            try:
                return await self.browser_type.launch(
                    executable_path=None if path == bundled_path else path,  # None selects Playwright's headless shell
                    args=self._flags,
                    chromium_sandbox=os.geteuid() != 0,  # the sandbox is unavailable to root
                    env={
                        name: value for name, value in os.environ.items() if not _is_excluded_environment_variable(name)
                    },
                    handle_sigint=False,
                    handle_sigterm=False,
                    handle_sighup=False,
                    timeout=LAUNCH_TIMEOUT_SECONDS * 1000,
                )
            except Error as error:
                if Path(path).exists():
                    failures.append(f"The browser {path} did not start ({_describe_launch_error(error)}).")
        raise BrowserUnavailableError(" ".join([*(failures or ["No browser was found."]), _INSTALL_HINT]))


def _is_excluded_environment_variable(name: str) -> bool:
    return name.startswith("TITLECRAWL_") or name.lower().endswith("_proxy")


def _describe_launch_error(error: Error) -> str:
    return (
        "this system does not permit its sandbox" if "sandbox!" in error.message else error.message.partition("\n")[0]
    )
