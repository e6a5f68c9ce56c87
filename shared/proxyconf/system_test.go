package proxyconf_test

import (
	"strings"
	"testing"

	"airlock/shared/proxyconf"
)

func TestWindows(t *testing.T) {
	const each, override = "http=h:8080;https=h:8443;socks=h:1080", "localhost;127.*;192.168.*;<local>"
	for _, row := range []struct {
		enable            uint64
		server, url, want string
	}{
		{1, each, "http://a.test", "http://h:8080"},
		{1, each, "https://a.test", "http://h:8443"},
		{1, "socks=h:1080;http=h:8080;ftp=h:21", "https://a.test", "socks5://h:1080"},
		{1, "https=127.0.0.1:7890", "https://a.test", "http://127.0.0.1:7890"},
		{1, "https=127.0.0.1:7890", "http://a.test", "direct"},
		{1, "HTTP=http://h:1 HTTPS=http://h:2", "https://a.test", "http://h:2"},
		{1, "http://127.0.0.1:2080", "https://a.test", "http://127.0.0.1:2080"},
		{1, "127.0.0.1:2080", "http://a.test", "http://127.0.0.1:2080"},
		{1, "first:1;second:1", "http://a.test", "http://first:1"},
		{1, "127.0.0.1: 7890", "http://a.test", "bad-proxy-value"},
		{1, "", "http://a.test", "direct"},
		{0, "h:1", "http://a.test", "direct"},
		{1, "h:1", "http://192.168.1.20", "direct"},
		{1, "h:1", "http://127.0.0.2:3000", "direct"},
		{1, "h:1", "http://intranet", "direct"},
		{1, "h:1", "http://a.localhost", "http://h:1"},
	} {
		var c proxyconf.Config
		c.AddWindows(proxyconf.InternetSettings{ProxyEnable: row.enable, ProxyServer: row.server, ProxyOverride: override})
		if got := chosen(t, &c, row.url); got != row.want {
			t.Errorf("%+v: %s", row, got)
		}
	}
}

// scutil has the form that `scutil --proxy` prints.
const scutil = `<dictionary> {
  ExceptionsList : <array> {
    0 : *.local
    1 : 169.254/16
    2 : a.corp.test, b.corp.test
  }
  ExcludeSimpleHostnames : 1
  FTPPassive : 1
  HTTPEnable : 1
  HTTPPort : 7890
  HTTPProxy : 127.0.0.1
  HTTPSEnable : 1
  HTTPSPort : 7891
  HTTPSProxy : 127.0.0.1
  ProxyAutoConfigEnable : 0
  SOCKSEnable : 1
  SOCKSPort : 7892
  SOCKSProxy : ::1
  __SCOPED__ : <dictionary> {
    en0 : <dictionary> {
      ExceptionsList : <array> {
        0 : a.test
      }
      HTTPEnable : 0
    }
  }
}
`

// gsettings has the form that `gsettings list-recursively org.gnome.system.proxy` prints.
const gsettings = `org.gnome.system.proxy autoconfig-url ''
org.gnome.system.proxy ignore-hosts ['localhost', '127.0.0.0/8', '::1', 'corp.test']
org.gnome.system.proxy mode 'manual'
org.gnome.system.proxy use-same-proxy true
org.gnome.system.proxy.ftp host ''
org.gnome.system.proxy.ftp port 0
org.gnome.system.proxy.http authentication-password "it's a\\b@c"
org.gnome.system.proxy.http authentication-user 'user name'
org.gnome.system.proxy.http enabled false
org.gnome.system.proxy.http host 'web'
org.gnome.system.proxy.http port 8080
org.gnome.system.proxy.http use-authentication true
org.gnome.system.proxy.https host 'secure'
org.gnome.system.proxy.https port 8443
org.gnome.system.proxy.socks host 'sock'
org.gnome.system.proxy.socks port 1080
`

// system reads one of the two outputs, with one edit.
func system(output, old, replacement string) *proxyconf.Config {
	c := new(proxyconf.Config)
	if edited := strings.ReplaceAll(output, old, replacement); output == scutil {
		c.AddMacOS(edited)
	} else {
		c.AddGNOME(edited)
	}
	return c
}

func TestMacOSAndGNOME(t *testing.T) {
	for _, row := range []struct{ output, old, replacement, url, want string }{
		{scutil, "", "", "http://a.test", "http://127.0.0.1:7890"},
		{scutil, "\n", "\r\n", "https://a.test", "http://127.0.0.1:7891"},
		{scutil, "HTTPSEnable : 1", "HTTPSEnable : 0", "https://a.test", "socks5://[::1]:7892"},
		{scutil, "Enable : 1", "Enable : 0", "https://a.test", "direct"},
		{scutil, "", "", "http://printer.local", "direct"},
		{scutil, "", "", "http://169.254.3.4", "direct"},
		{scutil, "", "", "http://b.corp.test", "direct"},
		{scutil, "", "", "http://intranet", "direct"},
		{gsettings, "", "", "http://a.test", "http://web:8080"},
		{gsettings, "", "", "https://a.test", "http://secure:8443"},
		{gsettings, "'secure'", "'https://secure/'", "https://a.test", "http://secure:8443"},
		{gsettings, "'secure'", "''", "https://a.test", "http://web:8080"},
		{gsettings, "port 8080", "port 0", "http://a.test", "socks5://sock:1080"},
		{gsettings, "'manual'", "'none'", "https://a.test", "direct"},
		{gsettings, "", "", "https://wiki.corp.test", "direct"},
		{gsettings, "", "", "http://[::1]", "direct"},
		{gsettings, "['localhost', '127.0.0.0/8', '::1', 'corp.test']", "@as []", "http://as", "http://web:8080"},
	} {
		if got := chosen(t, system(row.output, row.old, row.replacement), row.url); got != row.want {
			t.Errorf("%.12s with %q for %q, %s: %s, want %s", row.output, row.replacement, row.old, row.url, got, row.want)
		}
	}
}

func TestGNOMESendsItsLoginToTheHTTPHostOnly(t *testing.T) {
	for _, p := range system(gsettings, "", "").Proxies {
		if hasLogin := p.User == "user name" && p.Password == `it's a\b@c`; hasLogin != (p.HostPort == "web:8080") {
			t.Errorf("%#v", p)
		}
	}
}

func TestAProxyScriptIsNoted(t *testing.T) {
	windows := new(proxyconf.Config)
	windows.AddWindows(proxyconf.InternetSettings{AutoConfigURL: "http://wpad/proxy.pac"})
	for c, want := range map[*proxyconf.Config]bool{
		windows: true,
		system(scutil, "ProxyAutoConfigEnable : 0", "ProxyAutoConfigEnable : 1"): true,
		system(gsettings, "'manual'", "'auto'"):                                  true,
		system(scutil, "", ""):                                                   false,
		system(gsettings, "", ""):                                                false,
	} {
		if c.Sources[0].PAC != want {
			t.Errorf("%+v: want PAC %t", c.Sources[0], want)
		}
	}
}
