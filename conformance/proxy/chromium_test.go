package proxy_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
)

// scriptTop is the top level of the script that holds the table.
const scriptTop = `
if (true) { function inTopBlock() { return true } }
if (false) { function neverReached() {} }
try { function inTry() { return true } } catch (e) {}
var ten = "10.1.2.3"
`

// scriptTable lists the bodies of scripts by their route: true and false each lead to a proxy, and so does an exception.
// In each, host is rN.test.
var scriptTable = map[string][]string{
	"true": {
		`return /^(r)(\d+)/.test(host) && RegExp.$1 == "r" && RegExp.$2 > -1 && RegExp.$3 === ""`,
		`host.match(/\.(\w+)$/); return RegExp.$1 == "test" && RegExp.lastMatch == ".test" && RegExp["$+"] == "test"`,
		`/(t)e/.exec(host); /(x)/.exec(host); return RegExp.$1 == "t" && RegExp.rightContext == "st" && RegExp.input == host`,
		`host.replace(/(es)/, ""); return RegExp.$1 == "es" && RegExp.leftContext.slice(-2) == ".t"`,
		`host.search(/(st)$/); return RegExp.$1 == "st"`,
		`return "a1b2".replace(/\d/g, "-") + "a,b".split(/,/) + "a1b2".match(/\d/g) == "a-b-a,b1,2"`,
		`return isInNet(ten, "010.000.000.000", "255.000.000.000")`,
		`return isInNet("010.001.002.003", "10.1.0.0", "255.255.0.0") && isValidIpAddress("010.0.0.1")`,
		`return isInNet("inside.test", "10.0.0.0", "255.0.0.0") && dnsResolve("inside.test") == ten`,
		`return convert_addr("010.1.2.3") == 0x0a010203 && (convert_addr("192.168.1.1") >>> 24) == 192`,
		`return inTopBlock() && inTry() && neverReached === undefined`,
		`if (host) { function inBlock() { return true } } return inBlock()`,
		`if (host) { var early = late(); function late() { return true } } return early`,
		`if (!host) { function pick() { return false } } else { function pick() { return true } } return pick()`,
		`switch (1) { case 1: function inCase() { return true } } return inCase()`,
		`if (host) function bare() { return true }; return bare()`,
		`for (var i = 0; i < 1; i++) { function count(n) { return n ? count(n - 1) : true } } return count(2)`,
		`let taken = true; { function taken() {} } return taken`,
		`return (function () { "use strict"; { function hidden() {} } return typeof hidden == "undefined" })()`,
		`return url == "http://" + host + "/a/b?c=d" && shExpMatch(url, "*/a/*")`,
		`return shExpMatch(host, "r*.tes?") && shExpMatch(host, "(*.test|x)") && shExpMatch("a.b", "[a-c].b")`,
		`return dnsDomainIs(host, "est") && dnsDomainLevels(host) == 1 && localHostOrDomainIs("www", "www.a.test")`,
		`return isPlainHostName("www") && isPlainHostName("a:b") && !isPlainHostName("::1")`,
		`return dnsResolve("absent.test") === null && dnsResolveEx("absent.test") === "" && isResolvableEx("inside.test")`,
		`return isInNetEx(ten, "10.0.0.0/8") && isInNetEx("fd00::1", "fd00::/8") && isInNetEx("::ffff:10.1.2.3", "10.0.0.0/8")`,
		`return sortIpAddressList("10.2.0.1;::9;10.1.0.1") == "::9;10.1.0.1;10.2.0.1"`,
		`return weekdayRange("SUN", "SAT") && weekdayRange("TUE", "MON", "GMT") && timeRange(0, 23) && timeRange(0, 0, 23, 59)`,
		`return dateRange("JAN", "DEC") && dateRange(1, 31) && dateRange(2000, 2999) && dateRange(1, "JAN", 2000, 31, "DEC", 2999)`,
		`return dateRange(1, "DEC")`,
		`return host.substr(-4) == "test" && escape("a b") == "a%20b" && 010 == 8 && new Date().getYear() > 100`,
		`with ({a: true}) { return a && arguments.callee.length == 0 }`,
		`return /(?<=r)\d+(?!x)/.test(host) && /^\R[\w-.]+$/i.test(host) && [host].includes(host) && host?.length > 0`,
	},
	"false": {
		`return isInNet(ten, "10.0.0.0", "8") || isInNet(ten, "10.0.0.256", "255.0.0.0") || isInNet(ten, "10.0.0", "255.0.0.0")`,
		`return isInNet("absent.test", "0.0.0.0", "0.0.0.0") || isResolvable("absent.test")`,
		`return isInNet(dnsResolve("absent.test"), "0.0.0.0", "0.0.0.0")`,
		`return isInNetEx("inside.test", "10.0.0.0/8") || isInNetEx("10.1.2.3;10.1.2.4", "10.0.0.0/8")`,
		`return shExpMatch(host, "R*") || shExpMatch(host, "test") || dnsDomainIs(host, ".TEST")`,
		`return timeRange(23, 0) || timeRange() || weekdayRange("sun", "sat") || dateRange(1990, 1999)`,
	},
	"exception": {
		`return timeRange(0, 0, 23)`,
		`return shExpMatch(host, "(")`,
		`return dnsDomainIs(dnsResolve("absent.test"), ".test")`,
		`return noSuchHelper(host)`,
	},
}

func TestScriptsChooseAsInChromium(t *testing.T) {
	lab.Resolve(t, "inside.test", netip.MustParseAddr("10.1.2.3"))
	var routes sync.Map // by URL
	proxies := map[string]string{}
	var urls, bodies, wanted []string
	text := scriptTop + "var rows = {}\n"
	for route, rows := range scriptTable {
		proxies[route] = "PROXY " + lab.Serve(t, lab.PrivateIP(), nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			routes.Store(r.RequestURI, route)
			hello(w, r)
		})).IP.String()
		for _, body := range rows {
			host := fmt.Sprintf("r%d.test", len(urls))
			urls, bodies, wanted = append(urls, "http://"+host+"/a/b?c=d"), append(bodies, body), append(wanted, route)
			text += fmt.Sprintf("rows[%q] = function (url, host) { return (function () { %s })() }\n", host, body)
		}
	}
	text += script(fmt.Sprintf(`if (!rows[host]) return "DIRECT"
		try { return rows[host](url, host) ? %q : %q } catch (e) { return %q }`,
		proxies["true"], proxies["false"], proxies["exception"]))
	lab.NewSiteAt(t, "pac.test", lab.PrivateIP(), lab.Page(scriptType, text))
	compare := func(who string) {
		for i, url := range urls {
			if route, _ := routes.Load(url); route != wanted[i] {
				t.Errorf("%s takes the route of %v, want %s, for: %s", who, route, wanted[i], bodies[i])
			}
		}
		routes.Clear()
	}

	session := serve(t, lab.Object{"proxyScript": "http://pac.test/", "proxyDns": "remote"})
	for _, url := range urls {
		session.NetFetch(t, url).OK(t)
	}
	compare("Airlock")

	lab.NewSite(t, "page.test", lab.Page("text/html", `<img src="`+strings.Join(urls, `"><img src="`)+`">`))
	chromium := lab.Command(t, lab.Need(t, "chromium"), "--headless", "--no-sandbox", "--disable-gpu",
		"--user-data-dir="+t.TempDir(), "--proxy-pac-url=http://pac.test/", "--dump-dom", "http://page.test/")
	if output, err := chromium.CombinedOutput(); err != nil { // it ends once every image has been tried
		t.Fatalf("chromium: %v\n%.2000s", err, output)
	}
	compare("Chromium")
}
