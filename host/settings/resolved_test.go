package settings_test

import (
	"path/filepath"
	"strings"
	"testing"

	"airlock/host/settings"
)

func TestAResponseLimitThatWasSetBindsDocuments(t *testing.T) {
	for text, want := range map[string]int{
		"":                          50_000_000,
		"maxResponseBytes:":         50_000_000,
		"maxResponseBytes: 1000":    1000,
		"maxResponseBytes: 5000000": 5_000_000,
		"maxDocumentBytes: 7\nmaxResponseBytes: 1000":        7,
		"maxResponseBytes: 1000\nmaxDocumentBytes: 50000000": 50_000_000,
	} {
		loaded, err := load(t, text)
		if got := loaded.Resolved("home").MaxDocumentBytes; err != nil || got != want {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
	byProgram := settings.Default()
	byProgram.MaxResponseBytes = 1000
	if got := byProgram.Resolved("home").MaxDocumentBytes; got != 1000 {
		t.Errorf("a program's limit gives %d", got)
	}
}

func TestDefaultsAndWrongValuesOfTheFileSettings(t *testing.T) {
	s := settings.Default()
	if err := s.Check(); err != nil {
		t.Fatal(err)
	}
	got := s.Resolved("home")
	if got.DownloadDir != filepath.Join("home", "airlock", "downloads") || got.MaxFileBytes != 100_000_000 ||
		got.Render != settings.RenderAsk || got.Results != settings.ResultsAuto {
		t.Errorf("%+v", got)
	}
	s.Render = "yes"
	if s.Check() == nil {
		t.Error("a program's wrong value passes")
	}
	for _, text := range []string{
		"maxFileBytes: 0", "maxDocumentBytes: 0", "maxResultBytes: 100", "render: true", "results: json", "proxyScript: ftp://a.test/p",
	} {
		name, _, _ := strings.Cut(text, ":")
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), name+" takes") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestPathsStartAtTheFileAndURLsStay(t *testing.T) {
	got, err := load(t, "downloadDir: saved\nproxyScript: proxy.pac")
	dir := filepath.Dir(got.Sources[0])
	if err != nil || got.DownloadDir != filepath.Join(dir, "saved") || got.ProxyScript != filepath.Join(dir, "proxy.pac") {
		t.Errorf("%+v, %v", got, err)
	}
	got, err = load(t, "proxyScript: http://wpad.test/proxy.pac")
	if err != nil || got.ProxyScript != "http://wpad.test/proxy.pac" {
		t.Errorf("%q, %v", got.ProxyScript, err)
	}
}
