package proxyconf

import (
	"slices"
	"strings"

	"airlock/shared/fault"
	"airlock/shared/hostmatch"
	"airlock/shared/weburl"
)

// The names of sources, in the order in which they are consulted.
const (
	Argument        = "argument"
	Setting         = "setting"
	ScriptSetting   = "proxyScript setting"
	Environment     = "environment"
	UserEnvironment = "Windows user environment"
	Windows         = "Windows Internet Settings"
	MacOS           = "macOS"
	GNOME           = "GNOME"
)

// Source is what one place says about proxies. It holds no password.
type Source struct {
	Name string `msgpack:"name"`
	// Direct is set where the source says to use no proxy at all.
	Direct bool   `msgpack:"direct,omitempty"`
	HTTP   *Entry `msgpack:"http,omitempty"`
	HTTPS  *Entry `msgpack:"https,omitempty"`
	// Any serves a scheme that has no entry of its own.
	Any    *Entry   `msgpack:"any,omitempty"`
	Bypass []string `msgpack:"bypass,omitempty"`
	// BypassSubdomains says that a plain name in Bypass covers its subdomains too.
	BypassSubdomains bool `msgpack:"bypassSubdomains,omitempty"`
	// PAC is set where the system uses a proxy script.
	PAC bool `msgpack:"pac,omitempty"`
	// Script is set by a host that runs this source's script.
	Script *Script `msgpack:"script,omitempty"`
}

// Entry is one proxy value of a source.
type Entry struct {
	// Key is the variable or field that holds it.
	Key string `msgpack:"key"`
	// Number selects the proxy in the grant, counting from 1.
	Number int    `msgpack:"number,omitempty"`
	URL    string `msgpack:"url,omitempty"`
	Login  bool   `msgpack:"login,omitempty"`
	// Problem says why the value cannot be used.
	Problem string `msgpack:"problem,omitempty"`
}

// Config collects sources, in order, and the proxies that their entries number.
type Config struct {
	Sources []Source
	Proxies []Proxy
	// ScriptURL is that of the source that has PAC set, if the system names one. Its query may hold a secret.
	ScriptURL string
}

// AddExplicit adds a proxy URL, or "direct", given as an argument or a setting.
func (c *Config) AddExplicit(name, value string) {
	if value == "direct" {
		c.Sources = append(c.Sources, Source{Name: name, Direct: true})
		return
	}
	c.Sources = append(c.Sources, Source{Name: name, Any: c.entry("proxy", "http", value)})
}

// AddProxy adds a source with one proxy that is already parsed.
func (c *Config) AddProxy(name string, p Proxy) {
	c.Sources = append(c.Sources, Source{Name: name, Any: c.number("proxy", p)})
}

// AddEnvironment adds the proxy variables. Lower case wins over upper case.
func (c *Config) AddEnvironment(name string, getenv func(string) string) {
	lookup := func(key string) (string, string) {
		if value := strings.TrimSpace(getenv(key)); value != "" {
			return key, value
		}
		key = strings.ToUpper(key)
		return key, strings.TrimSpace(getenv(key))
	}
	entry := func(key string) *Entry {
		key, value := lookup(key)
		return c.entry(key, "http", value)
	}
	_, bypass := lookup("no_proxy")
	c.Sources = append(c.Sources, Source{
		Name: name, HTTPS: entry("https_proxy"), HTTP: entry("http_proxy"), Any: entry("all_proxy"),
		Bypass: splitList(bypass), BypassSubdomains: true,
	})
}

func (c *Config) entry(key, defaultScheme, value string) *Entry {
	if value == "" {
		return nil
	}
	p, err := parseAs(defaultScheme, value)
	if err != nil {
		return &Entry{Key: key, Problem: err.Error()}
	}
	return c.number(key, p)
}

func (c *Config) number(key string, p Proxy) *Entry {
	if !slices.Contains(c.Proxies, p) {
		c.Proxies = append(c.Proxies, p)
	}
	return &Entry{Key: key, Number: slices.Index(c.Proxies, p) + 1, URL: p.String(), Login: p.User != ""}
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",; \t\r\n\"'", r) })
}

// Choice is the outcome of [Choose].
type Choice struct {
	// Source decided; it is nil when none did.
	Source *Source
	// Entry is the proxy to use; it is nil for a direct connection.
	Entry *Entry
	// Rule is the bypass rule that made the connection direct.
	Rule string
}

// Choose follows the first source that says anything about u. An unusable value is an error,
// never a direct connection.
func Choose(sources []Source, u *weburl.URL) (Choice, error) {
	for i := range sources {
		source := &sources[i]
		if rule, ok := hostmatch.Bypassed(source.Bypass, source.BypassSubdomains, u); ok || source.Direct {
			return Choice{Source: source, Rule: rule}, nil
		}
		entry := source.For(u.Scheme)
		if entry == nil {
			continue
		}
		if entry.Problem != "" {
			return Choice{Source: source}, fault.New(fault.ProxyFailed, "bad-proxy-value", "%s (%s) cannot be used: %s",
				entry.Key, source.Name, entry.Problem).
				Fix("Correct it to the form http://127.0.0.1:7890, or set proxy: direct to use none.")
		}
		return Choice{Source: source, Entry: entry}, nil
	}
	return Choice{}, nil
}

// For returns the source's entry for a scheme, or nil.
func (s *Source) For(scheme string) *Entry {
	switch {
	case scheme == "https" && s.HTTPS != nil:
		return s.HTTPS
	case scheme == "http" && s.HTTP != nil:
		return s.HTTP
	}
	return s.Any
}
