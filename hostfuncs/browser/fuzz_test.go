package browser

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
)

// FuzzEvents feeds a pass whatever bytes the pipe might carry. Nothing may crash, and a cookie must
// not show in what the guest would get.
func FuzzEvents(f *testing.F) {
	const cookie = "q8Zr4kT1x9Lm2Wv7"
	pausedEvent := func(params string) string { return `{"method":"Fetch.requestPaused","params":` + params + "}\x00" }
	f.Add([]byte(pausedEvent(`{"requestId":"1","resourceType":"XHR","request":{"method":"GET","url":"http://a.test/u/1?k=`+cookie+`","headers":{"X-Token":"`+cookie+`"}}}`)+
		pausedEvent(`{"requestId":"1","resourceType":"XHR","request":{"method":"GET","url":"http://a.test/u/1"},"responseStatusCode":409,"responseHeaders":[{"name":"ETag","value":"`+cookie+`"}]}`)), false)
	f.Add([]byte(pausedEvent(`{"requestId":"2","request":{"method":"POST","url":"https://a.test/g","headers":{"Content-Type":"application/json"},"postDataEntries":[{"bytes":"eyJxdWVyeSI6InthfSJ9"},{}]}}`)), true)
	f.Add([]byte(pausedEvent(`{"requestId":"3","request":{"method":"POST","url":"http://a.test/","headers":{"Content-Type":"multipart/form-data; boundary=b"},"postDataEntries":[{"bytes":"LS1iDQoNCngNCi0tYi0t"}]}}`)), true)
	f.Add([]byte(`{"method":"Target.targetCreated","params":{"targetInfo":{"targetId":"p"}}}`+"\x00"+
		pausedEvent(`{"requestId":"4","frameId":"p","resourceType":"Document","request":{"method":"GET","url":"http://b.test/"}}`)+
		`{"method":"Target.targetDestroyed","params":{"targetId":"p"}}`+"\x00"), false)
	f.Add([]byte(`{"method":"Fetch.authRequired","params":{"authChallenge":{"source":"Proxy"}}}`+"\x00{\"id\":1,\"error\":7}\x00\x00"), false)

	trail := audit.Open(filepath.Join(f.TempDir(), "audit.jsonl")).Trail("fuzz")
	f.Fuzz(func(t *testing.T, pipe []byte, afterStep bool) {
		c := newChrome(&cdp.Process{Conn: cdp.NewConn(io.Discard)}, &gate.Gate{}, &basicLogins{}, false)
		s := &Session{chrome: c, grant: Grant{Site: Site{Site: abi.Site{Origin: "http://a.test"}}, Trail: trail}}
		s.secrets.addCookie("sid", cookie)
		traffic := newTraffic(&s.grant, &s.secrets, &tab{chrome: c, id: "p"})
		if afterStep {
			traffic.step = 1
		}
		c.watch(traffic.watch)
		c.Read(bytes.NewReader(pipe), 1<<16, c.handle)
		traffic.close()
		traffic.locked(func() {
			s.learn(traffic, &survey{})
			for _, x := range traffic.exchanges {
				shown := s.show(*x)
				shown.Type = "" // Chrome's word, not the page's
				if text := string(abi.Encode([]any{shown, s.site})); strings.Contains(text, cookie) {
					t.Errorf("the guest would get %q", text)
				}
			}
		})
	})
}
