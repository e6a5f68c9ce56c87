package settings_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"airlock/host/settings"
	"airlock/shared/fault"
)

func load(t *testing.T, text string, beside ...string) (settings.Settings, error) {
	t.Helper()
	dir := t.TempDir()
	files := append([]string{"config.yaml", text}, beside...)
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return settings.Load(filepath.Join(dir, "config.yaml"), dir)
}

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const yaml = "# mine\ntimeoutMs: 5000\ndenyHosts:\n  - Bücher.Example.\n  - \"*.a.test\"\nallowAddresses: [10.1.2.3/16, '::1']\nprobeUrl: https://a.test/\n"
	want := settings.Default()
	want.TimeoutMs, want.DenyHosts, want.AllowAddresses = 5000, []string{"xn--bcher-kva.example", "*.a.test"}, []string{"10.1.0.0/16", "::1/128"}
	want.ProbeURL = "https://a.test/"
	for name, text := range map[string]string{
		"plain":             yaml,
		"CRLF":              strings.ReplaceAll(yaml, "\n", "\r\n"),
		"a byte-order mark": "\uFEFF" + yaml,
		"UTF-16":            utf16(yaml, unicode.LittleEndian),
		"UTF-16BE":          utf16(yaml, unicode.BigEndian),
		"document markers":  "---\n" + yaml + "...\n---\n",
		"empty values":      yaml + "proxy:\nallowHosts: ~\n",
		"JSON with tabs":    "{\n\t\"timeoutMs\": 5e3,\n\t\"denyHosts\": [\"B\\u00fccher.example\", \"*.a.test\"],\n\t\"allowAddresses\": [\"10.1.0.0/16\", \"::1\"],\"probeUrl\":\"https:\\/\\/a.test\\/\"\n}",
	} {
		got, err := load(t, text)
		if got.Sources = nil; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestWrongSettingsNameTheKeyAndTheFix(t *testing.T) {
	for text, want := range map[string][]string{
		"timeout: 5":                          {`"timeout"`, "line 1", "Write it as timeoutMs"},
		"\nmax_redirects: 5":                  {"line 2", "Write it as maxRedirects"},
		"colour: red":                         {`"colour"`, "maxUrlLength, "},
		"maxRedirects: 21":                    {"maxRedirects", "0 to 20"},
		"maxRedirects: 1.5":                   {"maxRedirects", "whole number"},
		"maxUrlLength: 16385":                 {"maxUrlLength", "16384"},
		"maxResponseBytes: 1e30":              {"maxResponseBytes", "100000000"},
		"maxBodyChars: .nan":                  {"maxBodyChars"},
		"maxConcurrentRequests: 0":            {"maxConcurrentRequests", "1 to 128"},
		"timeoutMs: 30s":                      {"timeoutMs", "whole number"},
		`userAgent: "a\r\nCookie: b"`:         {"userAgent", "line break"},
		"redirects: all":                      {"redirects", "same-origin, same-site, any"},
		"allowPrivate: true":                  {"allowPrivate", "ask, allow, deny"},
		"denyHosts: a.test":                   {"denyHosts", "a list"},
		"denyHosts: [https://a.test/]":        {"denyHosts"},
		"denyHosts:\n- *.a.test":              {"line 2", "in quotes"},
		"allowHosts: [a.test, null]":          {"allowHosts"},
		"allowHosts:\n  -":                    {"allowHosts"},
		"allowAddresses: [10.0.0.0/33]":       {"allowAddresses", "CIDR"},
		"proxy: none":                         {"proxy", "auto, direct"},
		"proxy: ftp://me:hunter2@h:1":         {"proxy", "scheme"},
		"proxy: [http://me:hunter2@h:1]":      {"proxy"},
		"proxy:http://me:hunter2@h:1":         {"line 1", "a space"},
		"probeUrl: example.com":               {"probeUrl"},
		"caFile: absent.pem":                  {"caFile", "absent.pem"},
		"caFile: config.yaml":                 {"caFile", "no PEM certificate"},
		"format: raw\nformat: main":           {"format", "twice"},
		`chromePath: "C:\Users\me\chrome"`:    {"single quotes"},
		"userAgent: caf\xE9":                  {"UTF-8"},
		"proxy: direct\n\tformat: raw\nx: [a": {"line 2", "spaces"},
	} {
		_, err := load(t, text)
		if !fault.Is(err, fault.InvalidArgs) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", text, err)
			continue
		}
		for _, part := range want {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("%q: no %q in %v", text, part, err)
			}
		}
	}
}

func TestEnvironmentWinsKeyByKey(t *testing.T) {
	t.Setenv(settings.EnvVar, `{"timeoutMs": 7, "denyHosts": []}`)
	got, err := load(t, "timeoutMs: 5\nmaxRedirects: 0\ndenyHosts: [a.test]")
	if err != nil || got.TimeoutMs != 7 || got.MaxRedirects != 0 || len(got.DenyHosts) != 0 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestOnlyANamedFileMustExist(t *testing.T) {
	home := t.TempDir()
	if got, err := settings.Load("", home); err != nil || !reflect.DeepEqual(got, settings.Default()) {
		t.Errorf("%+v, %v", got, err)
	}
	if _, err := settings.Load(settings.File(home), home); !fault.Is(err, fault.InvalidArgs) {
		t.Errorf("a missing --config: %v", err)
	}
}

func TestCAFileLiesBesideTheSettings(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		t.Fatal(err)
	}
	text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	for _, saved := range []string{text, "\uFEFF" + text, utf16(strings.ReplaceAll(text, "\n", "\r\n"), unicode.LittleEndian)} {
		got, err := load(t, "caFile: ca.pem", "ca.pem", saved)
		if certificates, _ := settings.ReadCertificates(got.CAFile); err != nil || len(certificates) != 1 {
			t.Errorf("%.8q: %d certificates, %v", saved, len(certificates), err)
		}
	}
}
