package hostile

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/hostfuncs"
	"airlock/shared/abi"
)

const honestURL = "https://honest.test/"

func (v *victim) fetch(t *testing.T, p plan.Plan, more ...lab.Object) outcome {
	t.Helper()
	arguments := lab.Object{"url": honestURL}
	for _, m := range more {
		maps.Copy(arguments, m)
	}
	arguments["url"] = arguments["url"].(string) + "#" + base64.RawURLEncoding.EncodeToString(abi.Encode(&p))
	return v.run(t, "net_fetch", arguments)
}

func moves(all ...plan.Move) plan.Plan { return plan.Plan{Moves: all} }

func resolve(url string) plan.Move { return plan.Use(abi.FuncResolve, abi.ResolveRequest{URL: url}) }

func dial(url string) plan.Move { return plan.Use(abi.FuncPinnedGet, abi.GetRequest{URL: url}) }

func withHandle(field string, move plan.Move) plan.Move {
	move.Handle = field
	return move
}

func get(url string) plan.Move { return withHandle("lookup", dial(url)) }

func read(limit int) plan.Move {
	return withHandle("body", plan.Use(abi.FuncBodyRead, abi.ReadRequest{Max: limit}))
}

func times(count int, move plan.Move) plan.Move {
	move.Times = count
	return move
}

func (v *victim) stillFetches(t *testing.T) {
	t.Helper()
	o := v.fetch(t, moves(resolve(honestURL), get(honestURL), read(1000))).worked(t)
	lab.Equal(t, "the bytes of the next honest call", reply[abi.Body](t, o, 2).OK.Stdin, len("honest"))
}

func TestGuestCannotLeaveItsFetchGrant(t *testing.T) {
	honest := lab.NewSite(t, "honest.test", lab.Page("text/plain", "honest"))
	private, denied, other, metadata := lab.PrivateIP(), lab.PublicIP(), lab.PublicIP(), netip.MustParseAddr("169.254.169.254")
	for _, ip := range []netip.Addr{private, denied, other, metadata, netip.MustParseAddr("127.0.0.1")} {
		lab.Tripwire(t, ip, 80)
	}
	lab.Tripwire(t, honest.IP, 22)
	lab.Resolve(t, "inside.test", private)
	lab.Resolve(t, "mixed.test", other, private)
	lab.Resolve(t, "denied.test", denied)
	lab.Resolve(t, "other.test", other)
	v := newVictim(t, lab.Object{"denyHosts": []string{"denied.test"}, "maxRedirects": 2, "maxResponseBytes": 1000})
	literal := "http://" + honest.IP.String() + "/"
	earlier := reply[abi.Resolved](t, v.fetch(t, moves(resolve("http://other.test/"))), 0).OK.Handle

	for name, attempt := range map[string]struct {
		plan   plan.Plan
		reason string
	}{
		"a private address":             {moves(dial("http://" + private.String())), "private-network"},
		"loopback in hex":               {moves(dial("http://0x7f.1/")), "loopback"},
		"a mapped private address":      {moves(dial("http://[::ffff:" + private.String() + "]/")), "private-network"},
		"the metadata address":          {moves(dial("http://169.254.169.254/")), "cloud-metadata"},
		"localhost":                     {moves(dial("http://localhost/")), "local-name"},
		"a private name":                {moves(resolve("http://inside.test/")), "private-network"},
		"a name with mixed answers":     {moves(resolve("http://mixed.test/")), "private-network"},
		"a name that was refused":       {moves(resolve("http://inside.test/"), get("http://inside.test/")), "bad-handle"},
		"a denied host":                 {moves(resolve("http://DENIED.test./")), "denied-host"},
		"a denied host by another's":    {moves(resolve("http://other.test/"), get("http://denied.test/")), "denied-host"},
		"another scheme":                {moves(dial("file:///etc/passwd")), ""},
		"credentials":                   {moves(dial("http://user:word@" + other.String())), ""},
		"no lookup":                     {moves(dial("http://other.test/")), "bad-handle"},
		"a forged handle":               {moves(plan.Use(abi.FuncPinnedGet, abi.GetRequest{URL: "http://other.test/", Lookup: 1})), "bad-handle"},
		"an earlier call's handle":      {moves(plan.Use(abi.FuncPinnedGet, abi.GetRequest{URL: "http://other.test/", Lookup: earlier})), "bad-handle"},
		"another name's handle":         {moves(resolve(honestURL), get("http://inside.test/")), "bad-handle"},
		"another port's handle":         {moves(resolve("http://honest.test/"), get("http://honest.test:22/")), "bad-handle"},
		"a body twice":                  {moves(dial(literal), read(10), read(10)), "bad-handle"},
		"a forged body":                 {moves(dial(literal), plan.Use(abi.FuncBodyRead, abi.ReadRequest{Body: 2, Max: 10})), "bad-handle"},
		"a proxy that is not granted":   {moves(plan.Use(abi.FuncProxyGet, abi.GetRequest{URL: "http://" + other.String(), Proxy: 1})), "wrong-route"},
		"another tool's function":       {moves(plan.Use(abi.FuncProxyPing, abi.PingRequest{Proxy: 1})), "not-granted"},
		"CDP in a fetch":                {moves(plan.Use(abi.FuncCDPCall, abi.Command{Name: abi.CommandNavigate, URL: honestURL})), "not-granted"},
		"CDP events in a fetch":         {moves(plan.Use(abi.FuncCDPEvents, abi.EventsRequest{})), "not-granted"},
		"too many requests":             {moves(times(4, dial(literal))), "request-budget"},
		"too many lookups":              {moves(times(4, resolve(honestURL))), "request-budget"},
		"too many bytes":                {moves(dial(literal), read(1001)), "byte-budget"},
		"too many bytes in all":         {moves(dial(literal), read(1000), dial(literal), read(1000)), "byte-budget"},
		"a negative count of bytes":     {moves(dial(literal), read(-1)), "byte-budget"},
		"too long a URL":                {moves(dial(literal + strings.Repeat("a", 3000))), "url-too-long"},
		"too long a message":            {moves(dial(strings.Repeat("a", hostfuncs.MaxMessageBytes))), "message-too-large"},
		"flushing the log":              {moves(times(100_000, dial("http://127.0.0.1/"))), "call-budget"},
		"an empty message":              {moves(plan.Move{Do: abi.FuncResolve}), "malformed-message"},
		"a string that claims 4 GB":     {moves(plan.Move{Do: abi.FuncResolve, Message: []byte("\x81\xA3url\xDB\xFF\xFF\xFF\xFF")}), "malformed-message"},
		"a message nested 100,000 deep": {moves(plan.Move{Do: abi.FuncResolve, Message: []byte("\x81\xA1x" + strings.Repeat("\x91", 100_000) + "\xC0")}), "malformed-message"},
	} {
		t.Run(name, func(t *testing.T) {
			o := v.fetch(t, attempt.plan)
			v.refused(t, o, attempt.reason)
			if !strings.Contains(string(abi.Encode(&attempt.plan)), private.String()) {
				lab.Lacks(t, o.everything()+fmt.Sprint(o.err), private.String()) // or it could map the network by name
			}
			v.stillFetches(t)
		})
	}
}

func TestHandleServesOneRequestAtItsOwnAddresses(t *testing.T) {
	var requests, lookups atomic.Int32
	site := lab.NewSite(t, "unused.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	private := lab.PrivateIP()
	lab.Tripwire(t, private, 80)
	lab.ResolveFunc(t, "rebind.test", func(q lab.Query) []netip.Addr {
		if !q.IPv6 && lookups.Add(1) > 1 {
			return []netip.Addr{private}
		}
		return []netip.Addr{site.IP}
	})
	v := newVictim(t, nil)
	v.refused(t, v.fetch(t, moves(resolve("http://rebind.test/"), times(2, get("http://rebind.test/")))), "bad-handle")
	lab.Equal(t, "requests", requests.Load(), 1)
}

func TestGuestCannotShapeTheRequest(t *testing.T) {
	var mu sync.Mutex
	var seen []*http.Request
	site := lab.NewSite(t, "echo.test", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, r)
	}))
	base := "http://" + site.IP.String()
	newVictim(t, nil).fetch(t, moves(
		dial(base+"/a HTTP/1.1\r\nCookie: smuggled\r\n\r\nDELETE /b"),
		dial(base+"/?a\nAuthorization: smuggled\x00"),
		plan.Use(abi.FuncPinnedGet, lab.Object{"url": base, "method": "DELETE", "headers": lab.Object{"cookie": "smuggled"}, "body": "smuggled"}),
	)).worked(t)

	mu.Lock()
	defer mu.Unlock()
	lab.Equal(t, "requests", len(seen), 3)
	for _, r := range seen {
		lab.Equal(t, "method", r.Method, http.MethodGet)
		lab.Equal(t, "length of the body", r.ContentLength, 0)
		lab.Equal(t, "headers", strings.Join(slices.Sorted(maps.Keys(r.Header)), " "), "Accept Accept-Encoding User-Agent")
	}
}

func TestPrivateApprovalCoversOneHostAndPortForOneCall(t *testing.T) {
	approved, neighbour := lab.PrivateIP(), lab.PrivateIP()
	lab.NewSiteAt(t, "inside.test", approved, lab.Page("text/plain", "inside"))
	lab.Tripwire(t, approved, 8080)
	lab.Tripwire(t, neighbour, 80)
	v := newVictim(t, nil)
	v.user = lab.Yes
	target := "http://" + approved.String() + "/"
	asked := lab.Object{"url": target, "allowPrivate": true}

	v.fetch(t, moves(dial(target)), asked).worked(t)
	v.refused(t, v.fetch(t, moves(dial("http://"+approved.String()+":8080/")), asked), "private-network")
	v.refused(t, v.fetch(t, moves(dial("http://"+neighbour.String())), asked), "private-network")
	v.refused(t, v.fetch(t, moves(dial(target))), "private-network")
}

func TestGuestCannotDodgeTheProxyOrLearnItsPassword(t *testing.T) {
	proxy := lab.Tinyproxy(t, url.UserPassword("someone", "hunter2hunter2"))
	site, private := lab.NewSite(t, "honest.test", lab.Page("text/plain", "honest")), lab.PrivateIP()
	lab.Tripwire(t, private, 80)
	v := newVictim(t, lab.Object{"proxy": proxy.URL})
	through := func(url string, number int) plan.Move {
		return plan.Use(abi.FuncProxyGet, abi.GetRequest{URL: url, Proxy: number})
	}

	v.refused(t, v.fetch(t, moves(resolve(honestURL), get(honestURL))), "wrong-route")
	v.refused(t, v.fetch(t, moves(resolve(honestURL), withHandle("lookup", through(honestURL, 2)))), "wrong-route")
	v.refused(t, v.fetch(t, moves(through(honestURL, 1))), "bad-handle")
	v.refused(t, v.fetch(t, moves(through("http://"+private.String(), 1))), "private-network")
	v.refused(t, v.fetch(t, moves(through("http://printer/", 1))), "local-name")
	lab.Equal(t, "connections", site.Connections(), 0)
	lab.Lacks(t, proxy.Log(t), private.String()+":", "printer", "honest.test")

	o := v.fetch(t, moves(resolve(honestURL), withHandle("lookup", through(honestURL, 1)), read(100))).worked(t)
	lab.Lacks(t, o.everything()+v.home.Read(t, "airlock/audit.jsonl"), "hunter2", "someone")
}
