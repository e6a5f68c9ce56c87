package proxyconf_test

import (
	"strings"
	"testing"

	"airlock/shared/proxyconf"
)

func TestEachSystemNamesItsScript(t *testing.T) {
	const url = "http://config.test/proxy.pac?v=1"
	macOS := func(lines string) string { return "<dictionary> {\n" + lines + "\n}\n" }
	gnome := func(mode string) string {
		return "org.gnome.system.proxy autoconfig-url '" + url + "'\norg.gnome.system.proxy mode '" + mode + "'\n"
	}
	var windows, mac, macOff, macDiscovering, desktop, desktopOff proxyconf.Config
	windows.AddWindows(proxyconf.InternetSettings{AutoConfigURL: " " + url})
	mac.AddMacOS(macOS("  ProxyAutoConfigEnable : 1\n  ProxyAutoConfigURLString : " + url))
	macOff.AddMacOS(macOS("  ProxyAutoConfigEnable : 0\n  ProxyAutoConfigURLString : " + url))
	macDiscovering.AddMacOS(macOS("  ProxyAutoDiscoveryEnable : 1"))
	desktop.AddGNOME(gnome("auto"))
	desktopOff.AddGNOME(gnome("none"))
	for config, want := range map[*proxyconf.Config]string{
		&windows: url, &mac: url, &desktop: url, &macOff: "", &macDiscovering: "", &desktopOff: "",
	} {
		if config.ScriptURL != want {
			t.Errorf("%+v has the script %q, want %q", config.Sources, config.ScriptURL, want)
		}
	}
}

func describeChoice(choice string) string {
	logins := []proxyconf.Proxy{{Scheme: "http", HostPort: "locked:1", User: "staff", Password: "secret"}}
	var ways []string
	for _, way := range proxyconf.ParseChoice(choice, logins) {
		switch source := way.Sources[0]; {
		case source.Direct:
			ways = append(ways, "direct")
		case source.Any.Problem != "":
			ways = append(ways, "unusable")
		default:
			ways = append(ways, way.Proxies[0].User+way.Proxies[0].String())
		}
	}
	return strings.Join(ways, " ")
}

func TestParseChoice(t *testing.T) {
	for choice, want := range map[string]string{
		"PROXY a:8080; DIRECT":                       "http://a:8080 direct",
		" proxy\tA:1 ;;direct; ":                     "http://a:1 direct",
		"SOCKS5 [::1]:1080; SOCKS a; HTTPS a":        "socks5://[::1]:1080 socks5://a:1080 https://a:443",
		"PROXY locked:1; PROXY locked:2":             "staffhttp://locked:1 http://locked:2",
		"SOCKS4 a:1; a:1; PROXY; PROXY a:1 DIRECT":   "unusable unusable unusable unusable",
		"DIRECTLY; DIRECT a:1; PROXY a:99999; QUIC ": "unusable unusable unusable unusable",
		"": "",
	} {
		if got := describeChoice(choice); got != want {
			t.Errorf("%q gives %q, want %q", choice, got, want)
		}
	}
}

func FuzzParseChoice(f *testing.F) {
	f.Add("PROXY a:8080; SOCKS5 [::1]:1; DIRECT")
	f.Fuzz(func(t *testing.T, choice string) {
		goesDirect := strings.Contains(" "+describeChoice(choice)+" ", " direct ")
		if goesDirect && !strings.Contains(strings.ToUpper(choice), "DIRECT") {
			t.Errorf("%q goes direct", choice)
		}
	})
}
