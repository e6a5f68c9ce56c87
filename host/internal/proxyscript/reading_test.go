package proxyscript_test

import (
	"runtime"
	"testing"

	"airlock/host/internal/proxyscript"
)

// The rest of the package is tested through the binary, in conformance/proxy.
func TestAScriptsName(t *testing.T) {
	names := map[string]string{
		"file:///home/me/my%20proxy.pac": "/home/me/my proxy.pac",
		"FILE://localhost/etc/proxy.pac": "/etc/proxy.pac",
		"/etc/100%25.pac":                "/etc/100%25.pac",
	}
	if runtime.GOOS == "windows" {
		names = map[string]string{
			"file:///C:/my%20files/proxy.pac": `C:\my files\proxy.pac`,
			`file://C:\100%\proxy.pac`:        `C:\100%\proxy.pac`,
			"file://server/share/proxy.pac":   `\\server\share\proxy.pac`,
			`C:\proxy.pac`:                    `C:\proxy.pac`,
		}
	}
	names["http://127.0.0.1:1080/pac?hash=1&secret=marker"] = "http://127.0.0.1:1080/pac"
	names["http://me:marker@config.test/proxy.pac"] = "at an invalid URL"
	for location, want := range names {
		if got := proxyscript.Name(location); got != want {
			t.Errorf("%s is named %s, want %s", location, got, want)
		}
	}
}
