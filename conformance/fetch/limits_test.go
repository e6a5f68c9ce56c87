package fetch_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"airlock/conformance/lab"
)

// repeat streams chunk count times, or until the client leaves.
func repeat(chunk string, count int, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		for range count {
			if _, err := io.WriteString(w, chunk); err != nil || http.NewResponseController(w).Flush() != nil {
				return
			}
			time.Sleep(pause)
		}
	}
}

func TestMisbehavingServers(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	lab.NewSite(t, "a.test", routes{
		"/":        hello,
		"/drip":    repeat("x", 10_000, 20*time.Millisecond),
		"/endless": repeat(megabyte, 10<<10, 0),
		"/bomb":    encoded("gzip", repeat(compress(t, "gzip", megabyte), 10<<10, 0)),
		"/nothing": encoded("gzip", repeat(strings.Repeat(compress(t, "gzip", ""), 1000), 10<<10, 0)),
		"/header": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Padding", megabyte)
			hello(w, r)
		},
		"/dropped": func(w http.ResponseWriter, r *http.Request) {
			repeat("the start", 1, 200*time.Millisecond)(w, r)
			panic(http.ErrAbortHandler)
		},
	})
	session := serve(t, nil)
	for _, origin := range []string{"http://a.test", "https://a.test"} {
		run := func(path string, check func(t *testing.T, url string)) {
			t.Run(origin+path, func(t *testing.T) {
				check(t, origin+path)
				lab.Equal(t, "the next body", session.NetFetch(t, origin).Fetched(t).Body, "hello")
			})
		}
		cutAt := func(chars int) func(*testing.T, string) {
			return func(t *testing.T, url string) {
				page := session.NetFetch(t, url).Fetched(t)
				lab.Equal(t, "truncated", page.Truncated, true)
				lab.Equal(t, "totalChars", page.TotalChars, chars)
			}
		}
		run("/endless", cutAt(5_000_000))
		run("/bomb", cutAt(5_000_000))
		run("/dropped", cutAt(len("the start")))
		run("/drip", func(t *testing.T, url string) {
			session.NetFetch(t, url, lab.Object{"timeoutMs": 500}).Fails(t, "WEB_FETCH_TIMEOUT", "500")
		})
		run("/nothing", func(t *testing.T, url string) {
			session.NetFetch(t, url, lab.Object{"maxBytes": 1000}).Fails(t, "WEB_PROVIDER_ERROR")
		})
		run("/header", func(t *testing.T, url string) {
			session.NetFetch(t, url).Fails(t, "WEB_FETCH_TOO_LARGE", "headers")
		})
	}
}

func TestBrokenHTTP(t *testing.T) {
	const head = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"
	session := serve(t, nil)
	session.NetFetch(t, rawServer(t, "")).Fails(t, "WEB_PROVIDER_ERROR", "closed")
	session.NetFetch(t, rawServer(t, "SSH-2.0-server\r\n")).Fails(t, "WEB_PROVIDER_ERROR", "HTTP")
	session.NetFetch(t, rawServer(t, head+"Content-Length: 100\r\n\r\n")).Fails(t, "WEB_PROVIDER_ERROR")
	session.NetFetch(t, rawServer(t, head+"Content-Length: 5000001\r\n\r\n")).Fails(t, "WEB_FETCH_TOO_LARGE", "5000001", "maxResponseBytes")
	for answer, truncated := range map[string]bool{head + "Content-Length: 100\r\n\r\nshort": true, head + "\r\nshort": false} {
		page := session.NetFetch(t, rawServer(t, answer)).Fetched(t)
		lab.Equal(t, "the body", page.Body, "short")
		lab.Equal(t, "truncated", page.Truncated, truncated)
	}
}

func TestArgumentsNeverRaiseALimit(t *testing.T) {
	lab.NewSite(t, "a.test", repeat(strings.Repeat("x", 100), 100, 0))
	session := serve(t, lab.Object{"maxResponseBytes": 2000, "maxBodyChars": 300})
	page := session.NetFetch(t, "https://a.test", lab.Object{"maxBytes": 9000, "maxChars": 9000}).Fetched(t)
	lab.Equal(t, "totalChars", page.TotalChars, 2000)
	lab.Equal(t, "the length", len(page.Body), 300)
}

func TestTheTimeLimitCoversEveryStep(t *testing.T) {
	silent, _, _ := stall()
	lab.NewSite(t, "silent.test", silent)
	lab.NewSite(t, "hops.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(200 * time.Millisecond)
		lab.Redirect("/")(w, r)
	}))
	lab.ResolveFunc(t, "slow-dns.test", func(lab.Query) []netip.Addr {
		<-t.Context().Done()
		return nil
	})
	noHandshake := lab.Listen(t, lab.PublicIP(), 443).Handle(func(net.Conn) { <-t.Context().Done() })

	session := serve(t, lab.Object{"timeoutMs": 500})
	for _, host := range []string{"silent.test", "hops.test", "slow-dns.test", noHandshake.Addr().String()} {
		session.NetFetch(t, "https://"+host, lab.Object{"timeoutMs": 20_000}).Fails(t, "WEB_FETCH_TIMEOUT", "500", "timeoutMs")
	}
}

func TestConcurrencyLimitAndCancellation(t *testing.T) {
	const limit = 3
	silent, arrived, left := stall()
	lab.NewSite(t, "a.test", routes{"/": hello, "/silent": silent})
	session := serve(t, lab.Object{"maxConcurrentRequests": limit, "timeoutMs": 120_000})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var calls sync.WaitGroup
	for range limit {
		calls.Go(func() { _, _ = session.Try(ctx, "net_fetch", lab.Object{"url": "https://a.test/silent"}) })
	}
	await(t, "the requests", arrived, limit)
	session.WebFetch(t, "https://a.test").Fails(t, "WEB_FETCH_CONCURRENCY_LIMIT", "maxConcurrentRequests")

	cancel()
	calls.Wait()
	await(t, "the cancelled requests to end", left, limit)
	lab.Eventually(t, "a free place", func() bool { return !session.WebFetch(t, "https://a.test").IsError })
}
