package proxyconf_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/shared/fault"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// chosen is the proxy for a URL, "direct", or the reason for an error.
func chosen(t *testing.T, c *proxyconf.Config, raw string) string {
	t.Helper()
	u, err := weburl.Parse(raw)
	if err != nil {
		t.Fatal(err)
	}
	choice, err := proxyconf.Choose(c.Sources, u)
	switch {
	case err != nil:
		return fault.From(err).Reason
	case choice.Entry == nil:
		return "direct"
	}
	return c.Proxies[choice.Entry.Number-1].String()
}

// environment reads "A=1|B=2".
func environment(variables string) func(string) string {
	return func(name string) string {
		_, rest, _ := strings.Cut("|"+variables, "|"+name+"=")
		value, _, _ := strings.Cut(rest, "|")
		return value
	}
}

func TestParse(t *testing.T) {
	for _, row := range []struct{ value, want, user, password string }{
		{"http://127.0.0.1:2080", "http://127.0.0.1:2080", "", ""},
		{"127.0.0.1:2080", "http://127.0.0.1:2080", "", ""},
		{" \"HTTP://Proxy.Corp:80/\"\r\n", "http://proxy.corp:80", "", ""},
		{"https://h", "https://h:443", "", ""},
		{"https://h:80", "https://h:80", "", ""},
		{"socks://127.0.0.1:10808/", "socks5://127.0.0.1:10808", "", ""},
		{"socks5h://[::1]", "socks5://[::1]:1080", "", ""},
		{"http://user%20name:pass%20word@h:3128", "http://h:3128", "user name", "pass word"},
		{"http://u:%2541+@h:1", "http://h:1", "u", "%41+"},
		{`CORP\u:p@s/s#:100%@h:1`, "http://h:1", `CORP\u`, "p@s/s#:100%"},
	} {
		if p, err := proxyconf.Parse(row.value); err != nil || p.String() != row.want || p.User != row.user || p.Password != row.password {
			t.Errorf("%q gives %#v, %v", row.value, p, err)
		}
	}
	for _, value := range []string{"", "http://", "socks4://h:1", "h:", "h:0", "h:65536", "h:1/proxy.pac", "a b:1", "u:hunter2", "u:hunter2://@h:1", "http://u:hunter2@"} {
		if p, err := proxyconf.Parse(value); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %#v, %v", value, p, err)
		}
	}
}

func TestEnvironment(t *testing.T) {
	const list = "ALL_PROXY=p:1|NO_PROXY= 10.0.0.0/8 , .example.com,host.test:8080  corp.test"
	for _, row := range []struct{ variables, url, want string }{
		{"", "https://a.test", "direct"},
		{"https_proxy=lower:1|HTTPS_PROXY=upper:1", "https://a.test", "http://lower:1"},
		{"https_proxy= |HTTPS_PROXY=upper:1", "https://a.test", "http://upper:1"},
		{"HTTPS_PROXY=s:1|http_proxy=p:1|all_proxy=a:1", "http://a.test", "http://p:1"},
		{"HTTPS_PROXY=s:1|all_proxy=a:1", "https://a.test", "http://s:1"},
		{"http_proxy=p:1", "https://a.test", "direct"},
		{"ALL_PROXY=socks://127.0.0.1:10808/", "http://a.test", "socks5://127.0.0.1:10808"},
		{"https_proxy=socks4://h:1|all_proxy=a:1", "https://a.test", "bad-proxy-value"},
		{"https_proxy=p:1|no_proxy=*", "https://a.test", "direct"},
		{list, "http://10.1.2.3", "direct"},
		{list, "https://www.example.com", "direct"},
		{list, "http://host.test:8080", "direct"},
		{list, "https://wiki.corp.test", "direct"},
		{list, "http://host.test", "http://p:1"},
	} {
		var c proxyconf.Config
		c.AddEnvironment(proxyconf.Environment, environment(row.variables))
		if got := chosen(t, &c, row.url); got != row.want {
			t.Errorf("%s with %q: %s, want %s", row.url, row.variables, got, row.want)
		}
	}
}

func TestTheFirstSourceWithAWordWins(t *testing.T) {
	for _, row := range []struct{ argument, setting, variables, want string }{
		{"argument:1", "setting:1", "https_proxy=variable:1", "http://argument:1"},
		{"direct", "setting:1", "https_proxy=variable:1", "direct"},
		{"ftp://x", "setting:1", "", "bad-proxy-value"},
		{"", "setting:1", "https_proxy=variable:1|no_proxy=*", "http://setting:1"},
		{"", "direct", "https_proxy=variable:1", "direct"},
		{"", "", "https_proxy=variable:1", "http://variable:1"},
		{"", "", "no_proxy=a.test", "direct"},
		{"", "", "http_proxy=variable:1|no_proxy=b.test", "http://system:1"},
	} {
		var c proxyconf.Config
		c.AddExplicit(proxyconf.Argument, row.argument)
		c.AddExplicit(proxyconf.Setting, row.setting)
		c.AddEnvironment(proxyconf.Environment, environment(row.variables))
		c.AddWindows(proxyconf.InternetSettings{ProxyEnable: 1, ProxyServer: "system:1"})
		if got := chosen(t, &c, "https://a.test"); got != row.want {
			t.Errorf("%+v: %s", row, got)
		}
	}
}

func TestALoginStaysOutOfTheSources(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		user, password := "marker"+rapid.String().Draw(t, "user"), rapid.String().Draw(t, "password")+"marker"
		var c proxyconf.Config
		c.AddExplicit(proxyconf.Setting, "socks5://"+url.UserPassword(user, password).String()+"@h:1")
		entry := c.Sources[0].Any
		if len(c.Proxies) != 1 || c.Proxies[0].User != user || c.Proxies[0].Password != password || !entry.Login {
			t.Fatalf("got %#v", c.Proxies)
		}
		if shown := fmt.Sprintf("%+v %+v", *entry, c.Proxies); strings.Contains(shown, "marker") {
			t.Fatal(shown)
		}
	})
}

// FuzzSettings gives one text to every reader. Whatever they make of it, each entry is either a
// problem or a proxy of the grant, whose address is safe to dial and to show.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"http://u:p%20w@h:3128/", "http=h:1;https=[::1]:2;socks=h", "10/8,.a.test:80 <local>;*.b[,http://c", scutil, gsettings} {
		f.Add(seed, "https://a.test/")
		f.Add(seed, "http://[::ffff:10.0.0.1]:8080/")
	}
	f.Fuzz(func(t *testing.T, text, target string) {
		var c proxyconf.Config
		c.AddExplicit(proxyconf.Setting, text)
		c.AddEnvironment(proxyconf.Environment, func(string) string { return text })
		c.AddWindows(proxyconf.InternetSettings{ProxyEnable: 1, ProxyServer: text, ProxyOverride: text})
		c.AddMacOS(text)
		c.AddGNOME(text)
		u, _ := weburl.Parse(target)
		for i, source := range c.Sources {
			for _, entry := range []*proxyconf.Entry{source.HTTP, source.HTTPS, source.Any} {
				if entry == nil || entry.Problem != "" {
					continue
				}
				again, err := proxyconf.Parse(entry.URL)
				if err != nil || again.String() != c.Proxies[entry.Number-1].String() || strings.ContainsAny(entry.URL, "@ \r\n") {
					t.Fatalf("%s has the entry %+v, which reads back as %v, %v", source.Name, entry, again, err)
				}
			}
			if u == nil {
				continue
			}
			choice, err := proxyconf.Choose(c.Sources[i:i+1], u)
			if err == nil && choice.Entry == nil && choice.Rule == "" && source.For(u.Scheme) != nil {
				t.Fatalf("%s names a proxy, yet %s goes direct by no rule", source.Name, u)
			}
		}
	})
}
