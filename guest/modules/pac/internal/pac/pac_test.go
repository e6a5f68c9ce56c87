package pac_test

import (
	"strings"
	"testing"
	"time"

	"airlock/guest/modules/pac/internal/pac"
	"airlock/shared/abi"
)

var zone = map[string][]string{
	"www.a.test":           {"2001:db8::5", "10.1.2.3"},
	"six.test":             {"2001:db8::6"},
	abi.ScriptNeedsMachine: {"192.168.7.9", "fd00::9"},
}

// run plays the host. It is Thursday, 24 December 2026, 01:30:15 in Beijing, and still Wednesday in UTC.
func run(source string) (reply *abi.ScriptReply, lookups []string, err error) {
	var script pac.Script
	settle := func(request abi.ScriptRequest, turn func(abi.ScriptRequest) (*abi.ScriptReply, error)) {
		request.UnixMs, request.ZoneSeconds = time.Date(2026, 12, 23, 17, 30, 15, 0, time.UTC).UnixMilli(), 8*3600
		request.Answers = map[string][]string{}
		for reply, err = turn(request); err == nil && reply.Needs != "" && len(lookups) < 10; reply, err = turn(request) {
			lookups = append(lookups, reply.Needs)
			request.Answers[reply.Needs] = zone[reply.Needs]
		}
	}
	settle(abi.ScriptRequest{}, func(r abi.ScriptRequest) (*abi.ScriptReply, error) { return script.Load(r, []byte(source)) })
	if err == nil {
		settle(abi.ScriptRequest{URL: "https://www.a.test/", Host: "www.a.test"}, script.Choose)
	}
	return reply, lookups, err
}

func returning(expression string) string {
	return "function FindProxyForURL(url, host) { return String(" + expression + ") }"
}

func TestHelpers(t *testing.T) {
	for want, expressions := range map[string][]string{
		"true": {
			`isPlainHostName("www")`, `dnsDomainIs(host, ".a.test")`,
			`localHostOrDomainIs("www", host)`, `localHostOrDomainIs(host, host)`,
			`shExpMatch(url, "*.a.test*")`, `shExpMatch(url, "http?://*/")`, `shExpMatch(host, "(*.a.test|b.test)")`,
			`shExpMatch("10.7.0.1", "10.[0-9].*")`, `isResolvable(host)`, `isResolvableEx("six.test")`,
			`isInNet(host, "10.0.0.0", "255.0.0.0")`, `isInNet(myIpAddress(), "192.0.7.0", "255.0.255.0")`,
			`isInNetEx(myIpAddressEx().split(";")[1], "fd00::/8")`, `isValidIpAddress("1.2.3.4")`,
			`weekdayRange("THU")`, `weekdayRange("WED", "GMT")`, `weekdayRange("SAT", "THU")`,
			`timeRange(1)`, `timeRange(9, 17, "GMT")`, `timeRange(22, 0, 6, 0)`, `timeRange(1, 0, 1, 30)`, `timeRange(1, 30, 0, 1, 30, 15)`,
			`dateRange(24)`, `dateRange(23, "GMT")`, `dateRange("DEC")`, `dateRange(2026)`, `dateRange(24, "DEC")`,
			`dateRange("NOV", "FEB")`, `dateRange(20, "DEC", 5, "JAN")`,
			`dateRange("OCT", 2026, "MAR", 2027)`, `dateRange(1, "JUN", 2025, 24, "DEC", 2026)`,
		},
		"false": {
			`isPlainHostName(host)`, `isPlainHostName("::1")`, `dnsDomainIs("www", ".a.test")`,
			`localHostOrDomainIs("ww", host)`, `localHostOrDomainIs("www.b.test", host)`,
			`shExpMatch("wwwxa.test", "*.a.test")`, `shExpMatch(host, "a.test")`, `shExpMatch(host, "(*.c.test|b.test)")`,
			`isResolvable("none.test")`, `isResolvable("six.test")`, `isInNet(host, "10.2.0.0", "255.255.0.0")`,
			`isInNet(dnsResolve("none.test"), "0.0.0.0", "0.0.0.0")`, `isInNet(host, "10.0.0.0", "8")`,
			`isInNetEx("10.1.2.3", "fd00::/8")`, `sortIpAddressList("a.test")`,
			`weekdayRange("FRI", "WED")`, `weekdayRange("Thursday")`, `weekdayRange()`,
			`timeRange(9, 17)`, `timeRange(22, 6)`, `timeRange(1, 31, 2, 0)`, `timeRange()`,
			`dateRange(1, 15)`, `dateRange(25, "DEC")`, `dateRange("JAN", "NOV")`, `dateRange(2020, 2025)`, `dateRange()`,
		},
		"2":                    {`dnsDomainLevels(host)`},
		"10.1.2.3":             {`dnsResolve(host)`, `dnsResolve("10.1.2.3")`},
		"null":                 {`dnsResolve("none.test")`, `dnsResolve()`},
		"2001:db8::5;10.1.2.3": {`dnsResolveEx(host)`, `sortIpAddressList("10.1.2.3; 2001:db8::5")`},
		"192.168.7.9":          {`myIpAddress()`},
		"-1062731519":          {`convert_addr("192.168.1.1")`},
		"17":                   {`new Date().getUTCHours()`},
		"undefined":            {`alert("x")`, `typeof require`, `typeof fetch`},
	} {
		for _, expression := range expressions {
			reply, _, err := run(returning(expression))
			if err != nil || reply.Choice != want {
				t.Errorf("%s gives %+v, %v; want %s", expression, reply, err, want)
			}
		}
	}
}

func TestWhatAnAnswerRestsOn(t *testing.T) {
	for _, row := range []struct {
		source, choice, lookups string
		timed                   bool
	}{
		{source: returning(`isInNet("10.0.0.1", "10.0.0.0", "255.0.0.0")`), choice: "true"},
		{source: returning(`dnsResolve(host) + dnsResolve(host) + isResolvable("b")`), choice: "10.1.2.310.1.2.3false", lookups: "www.a.test b"},
		{source: "var me = myIpAddress();" + returning("me"), choice: "192.168.7.9", lookups: "<machine>"},
		{source: `function FindProxyForURL(u, h) { try { return dnsResolve(h).trim() } catch (e) { return "DIRECT" } }`, choice: "10.1.2.3", lookups: "www.a.test"},
		{source: returning(`timeRange(1)`), choice: "true", timed: true},
		{source: returning(`Date.now() > 0`), choice: "true", timed: true},
	} {
		reply, lookups, err := run(row.source)
		if err != nil || *reply != (abi.ScriptReply{Choice: row.choice, Timed: row.timed}) || strings.Join(lookups, " ") != row.lookups {
			t.Errorf("%s gives %+v, %v after the lookups %q", row.source, reply, err, lookups)
		}
	}
}

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	plain := returning(`"DIRECT"`)
	for name, source := range map[string]string{
		"a byte-order mark": "\ufeff" + plain,
		"UTF-16":            "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"a GBK comment":     "// \xb4\xfa\xc0\xed\r\n" + plain,
		"a source map":      plain + "\n//# sourceMappingURL=proxy.js.map",
		"modern syntax":     "const FindProxyForURL = (url, host) => new Set([host]).has(host) ? `DIRECT` : null",
		"sloppy syntax":     `function FindProxyForURL(url, host) { undeclared = 010; return "DIRECT" }`,
		"only the Ex form":  `function FindProxyForURLEx() { return "DIRECT" }`,
	} {
		reply, _, err := run(source)
		if err != nil || reply.Choice != "DIRECT" {
			t.Errorf("%s: %+v, %v", name, reply, err)
		}
	}
}

func TestABrokenScriptNamesItsFault(t *testing.T) {
	for source, want := range map[string]string{
		"":                                       "no function FindProxyForURL",
		"\n<!doctype html><title>Wi-Fi</title>":  "a web page",
		"\nfunction FindProxyForURL( {":          "Line 2",
		`throw "early"`:                          "early",
		returning(`missing()`):                   "missing is not defined",
		returning(`shExpMatch(host, "(")`):       "SyntaxError",
		returning(`FindProxyForURL(url, host)`):  "nest more than",
		`function FindProxyForURL(url, host) {}`: "no string for www.a.test",
	} {
		_, _, err := run(source)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}
