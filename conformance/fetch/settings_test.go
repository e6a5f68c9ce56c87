package fetch_test

import (
	"encoding/binary"
	"fmt"
	"testing"
	"unicode/utf16"

	"airlock/conformance/lab"
)

func TestABadSettingIsNamed(t *testing.T) {
	site := lab.NewSite(t, "a.test", hello)
	for _, row := range []struct {
		key   string
		value any
	}{
		{"maxBodyChar", 5}, {"maxUrlLength", 16385}, {"maxResponseBytes", 100_000_001}, {"maxBodyChars", 10_000_001},
		{"timeoutMs", 0}, {"timeoutMs", "soon"}, {"maxRedirects", 21}, {"maxRedirects", -1}, {"maxConcurrentRequests", 129},
		{"userAgent", "a\r\nX: b"}, {"denyHosts", []string{"https://a.test/"}}, {"allowHosts", 7}, {"redirects", "some"},
		{"format", "pdf"}, {"allowAddresses", []string{"10.0.0.0/33"}}, {"allowPrivate", "maybe"},
		{"proxy", "ftp://user:hunter2@a.test"}, {"proxyDns", "local"}, {"fakeIp", "http"}, {"probeUrl", "nowhere"},
		{"caFile", "/no/such/file.pem"}, {"caFile", lab.WriteFile(t, "empty.pem", "no certificate")},
	} {
		t.Run(row.key, func(t *testing.T) {
			message := lab.NewHome(t, lab.Object{row.key: row.value}).Run(t, "fetch", "https://a.test").Want(t, 1).Stderr
			lab.Contains(t, message, row.key)
			lab.Lacks(t, message, "hunter2")
		})
	}
	lab.Equal(t, "connections", site.Connections(), 0)
}

func utf16LE(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		encoded = binary.LittleEndian.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	home := lab.NewHome(t, lab.Object{"maxBodyChars": 1})
	for content, want := range map[string]string{
		"# short\nmaxBodyChars: 4\n":               "hell",
		"\uFEFFmaxBodyChars: 4\r\nformat: raw\r\n": "hell",
		"\uFEFF{\r\n\t\"maxBodyChars\": 4\r\n}":    "hell",
		utf16LE("maxBodyChars: 4\r\n"):             "hell",
		"# nothing yet\n":                          "hello",
	} {
		var page lab.Fetched
		home.Run(t, "fetch", "https://a.test", "--json", "--config", lab.WriteFile(t, "my.yaml", content)).Decode(t, &page)
		lab.Equal(t, fmt.Sprintf("the body under %q", content), page.Body, want)
	}
	broken := lab.WriteFile(t, "broken.yaml", "format: raw\ndenyHosts:\n  - *.a.test\n")
	lab.Contains(t, home.Run(t, "fetch", "https://a.test", "--config", broken).Want(t, 1).Stderr, broken, "line 3")
	lab.Contains(t, home.Run(t, "fetch", "https://a.test", "--config", "absent.yaml").Want(t, 1).Stderr, "absent.yaml")
}

func TestTheEnvironmentsSettingsWinKeyByKey(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	home := lab.NewHome(t, lab.Object{"maxBodyChars": 1, "denyHosts": []string{"b.test"}})
	home.Env = []string{`AIRLOCK_SETTINGS={"maxBodyChars": 2}`}
	session := home.Serve(t, nil)
	lab.Equal(t, "the body", session.NetFetch(t, "https://a.test").Fetched(t).Body, "he")
	session.NetFetch(t, "https://b.test").Fails(t, "WEB_HOST_NOT_ALLOWED")
}

func TestAnErrorCannotDriveTheTerminal(t *testing.T) {
	said := lab.NewHome(t, nil).Run(t, "fetch", "http://a.test", "--config", "absent\x1b[2J").Want(t, 1).Stderr
	lab.Contains(t, said, `absent\u001b[2J`)
}
