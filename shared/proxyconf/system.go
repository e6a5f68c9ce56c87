package proxyconf

import (
	"net/url"
	"strings"
)

// InternetSettings holds the raw values of Windows' Internet Settings registry key.
type InternetSettings struct {
	ProxyEnable   uint64
	ProxyServer   string
	ProxyOverride string
	AutoConfigURL string
}

// AddWindows adds the Windows system proxy.
func (c *Config) AddWindows(raw InternetSettings) {
	c.ScriptURL = strings.TrimSpace(raw.AutoConfigURL)
	source := Source{Name: Windows, PAC: c.ScriptURL != ""}
	if raw.ProxyEnable != 0 {
		source.Bypass = splitList(raw.ProxyOverride)
		var socks *Entry
		for _, item := range splitList(raw.ProxyServer) {
			// The label names the target's scheme, not the proxy's: https=h:1 is a plain CONNECT.
			switch label, value, _ := strings.Cut(item, "="); strings.ToLower(label) {
			case "http":
				source.HTTP = c.entry("ProxyServer", "http", value)
			case "https":
				source.HTTPS = c.entry("ProxyServer", "http", value)
			case "socks":
				socks = c.entry("ProxyServer", "socks5", value)
			case "ftp", "gopher":
			default:
				if source.Any == nil {
					source.Any = c.entry("ProxyServer", "http", item)
				}
			}
		}
		if source.Any == nil {
			source.Any = socks
		}
	}
	c.Sources = append(c.Sources, source)
}

// AddMacOS adds the macOS system proxy, given the output of `scutil --proxy`.
func (c *Config) AddMacOS(scutil string) {
	source := Source{Name: MacOS}
	values := map[string]string{}
	var path []string // the open blocks; those of single interfaces lie deeper and are passed over
	for line := range strings.Lines(scutil) {
		line = strings.TrimSpace(line)
		key, value, _ := strings.Cut(line, " : ")
		switch {
		case strings.HasSuffix(line, "{"):
			path = append(path, key)
		case line == "}" && len(path) > 0:
			path = path[:len(path)-1]
		case len(path) == 1:
			values[key] = value
		case len(path) == 2 && path[1] == "ExceptionsList":
			source.Bypass = append(source.Bypass, splitList(value)...)
		}
	}
	entry := func(kind, scheme string) *Entry {
		if values[kind+"Enable"] != "1" {
			return nil
		}
		return c.entry(kind+"Proxy", scheme, joinHostPort(values[kind+"Proxy"], values[kind+"Port"]))
	}
	source.HTTP, source.HTTPS, source.Any = entry("HTTP", "http"), entry("HTTPS", "http"), entry("SOCKS", "socks5")
	if values["ExcludeSimpleHostnames"] == "1" {
		source.Bypass = append(source.Bypass, "<local>")
	}
	source.PAC = values["ProxyAutoConfigEnable"] == "1" || values["ProxyAutoDiscoveryEnable"] == "1"
	if values["ProxyAutoConfigEnable"] == "1" {
		c.ScriptURL = values["ProxyAutoConfigURLString"]
	}
	c.Sources = append(c.Sources, source)
}

// AddGNOME adds the GNOME system proxy, given the output of
// `gsettings list-recursively org.gnome.system.proxy`.
func (c *Config) AddGNOME(gsettings string) {
	values := map[string]string{}
	for line := range strings.Lines(gsettings) {
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 3); len(fields) == 3 {
			values[strings.TrimPrefix(fields[0]+"."+fields[1], "org.gnome.system.proxy.")] = unquoteVariant(fields[2])
		}
	}
	source := Source{Name: GNOME, PAC: values["mode"] == "auto", BypassSubdomains: true}
	if source.PAC {
		c.ScriptURL = strings.TrimSpace(values["autoconfig-url"])
	}
	if values["mode"] == "manual" {
		entry := func(kind, scheme string) *Entry {
			if values[kind+".port"] == "0" { // GNOME's way to turn one kind off
				return nil
			}
			value := joinHostPort(values[kind+".host"], values[kind+".port"])
			// GNOME keeps one login, under http; it belongs to that host whichever scheme it serves.
			if value != "" && values["http.use-authentication"] == "true" &&
				values[kind+".host"] == values["http.host"] {
				login := url.UserPassword(values["http.authentication-user"], values["http.authentication-password"])
				value = login.String() + "@" + value
			}
			return c.entry(kind+".host", scheme, value)
		}
		source.HTTP, source.HTTPS, source.Any = entry("http", "http"), entry("https", "http"), entry("socks", "socks5")
		if source.HTTPS == nil {
			source.HTTPS = source.HTTP // as GNOME's own resolver does, even beside a SOCKS proxy
		}
		source.Bypass = splitList(strings.Trim(strings.TrimPrefix(values["ignore-hosts"], "@as "), "[]"))
	}
	c.Sources = append(c.Sources, source)
}

// unquoteVariant reads a string as GLib prints it; other values pass unchanged.
func unquoteVariant(value string) string {
	if len(value) < 2 || value[0] != '\'' && value[0] != '"' {
		return value
	}
	return strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`).Replace(value[1 : len(value)-1])
}

func joinHostPort(host, port string) string {
	if _, bare, found := strings.Cut(host, "://"); found { // people type one into the host field
		host = strings.TrimSuffix(bare, "/")
	}
	if host == "" || port == "" || port == "0" {
		return host
	}
	if strings.Contains(host, ":") {
		host = "[" + strings.Trim(host, "[]") + "]"
	}
	return host + ":" + port
}
