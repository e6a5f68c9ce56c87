package proxyconf

import (
	"slices"
	"strings"

	"airlock/shared/weburl"
)

// Script is a proxy script (PAC) that the host runs.
type Script struct {
	// Name is its file, or its URL without the query.
	Name string `msgpack:"name"`
	// Choice is its answer for the probe's URL, and Problem why there is none. Only proxy_status gets them.
	Choice  []string `msgpack:"choice,omitempty"`
	Problem string   `msgpack:"problem,omitempty"`
	// Skipped says that fetches go on without it in spite of that.
	Skipped bool `msgpack:"skipped,omitempty"`
}

// What [Script.Choice] holds beside the URLs of proxies.
const (
	WayDirect   = "direct"
	WayUnusable = "unusable"
)

// Scripted returns the source whose script decides for u, or nil. Within a source, the script comes before all
// else. [Choose] passes over scripts, and so gives what holds where the system's script fails.
func Scripted(sources []Source, u *weburl.URL) *Source {
	at := slices.IndexFunc(sources, func(source Source) bool { return source.Script != nil })
	if at < 0 {
		return nil
	}
	earlier, _ := Choose(sources[:at], u) // a source with an unusable value decides too
	if earlier.Source != nil {
		return nil
	}
	return &sources[at]
}

// WithoutScripts returns the settings that hold where a script fails.
func (c Config) WithoutScripts() Config {
	c.Sources = slices.Clone(c.Sources)
	for i := range c.Sources {
		c.Sources[i].Script = nil
	}
	return c
}

// ParseChoice reads a script's answer, such as "PROXY a:8080; DIRECT". It gives one source for each way, in order.
// A way that cannot be used has an entry with a problem. A script can name no login, so a proxy takes the login
// of the same proxy in logins.
func ParseChoice(choice string, logins []Proxy) []Config {
	var ways []Config
	for way := range strings.SplitSeq(choice, ";") {
		words := strings.Fields(way)
		if len(words) == 0 {
			continue
		}
		var config Config
		source := Source{Name: "proxy script"}
		source.Direct = len(words) == 1 && strings.EqualFold(words[0], "DIRECT")
		if !source.Direct {
			source.Any = config.scriptEntry(strings.ToUpper(words[0]), strings.Join(words[1:], " "), logins)
		}
		config.Sources = []Source{source}
		ways = append(ways, config)
	}
	return ways
}

func (c *Config) scriptEntry(kind, address string, logins []Proxy) *Entry {
	var scheme string
	switch kind {
	case "PROXY", "HTTP":
		scheme = "http"
	case "HTTPS":
		scheme = "https"
	case "SOCKS", "SOCKS5":
		scheme = "socks5"
	default:
		return &Entry{Key: "an entry", Problem: "it is not DIRECT, PROXY, HTTPS, SOCKS or SOCKS5"}
	}
	p, err := parseAs(scheme, address)
	if err != nil {
		return &Entry{Key: "an entry", Problem: "it is not of the form " + kind + " host:port"}
	}
	at := slices.IndexFunc(logins, func(known Proxy) bool { return known.User != "" && known.String() == p.String() })
	if at >= 0 {
		p = logins[at]
	}
	return c.number(kind, p)
}

// ScriptAdvice tells the user what to do about a script that is not run, such as one that is found by WPAD.
func (s *Source) ScriptAdvice() string {
	return s.Name + " sets only a proxy script (PAC), which Airlock does not evaluate. " +
		"Name the proxy that it uses in the proxy setting or in https_proxy, such as http://127.0.0.1:7890, " +
		"or give the script's URL in the proxyScript setting."
}
