package page_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// polls counts those of outbox.html, which makes them one after another.
func (s *site) polls() int { return len(s.To("GET /api/poll")) }

func TestSeveralCallsOnOnePage(t *testing.T) {
	s := newSite(t, "calls.test")
	pause := object{"action": "wait", "ms": 300}
	page := s.open(t, "/outbox.html")

	t.Run("between calls it sends nothing, and stays online", func(t *testing.T) {
		// One may have passed the gate already, and one is replayed.
		most := s.polls() + 2
		s.agent.Replay(t, s.origin, "GET /api/poll").Holds(t, "ok")
		time.Sleep(time.Second)
		if got := s.polls(); got > most {
			t.Errorf("%d polls, want at most %d", got, most)
		}
		lab.Eventually(t, "the page to go on", func() bool {
			s.do(t, pause)
			return s.polls() > most
		})
		lab.Contains(t, s.do(t).View, "Online")
	})

	t.Run("a yes ends with its call", func(t *testing.T) {
		star := page.step(t, "click", `button "Star"`)
		s.approve(t, star).wrote(t, write{"POST /api/star", "sent", 200})
		s.do(t, star).wrote(t, write{"POST /api/star", "held", 0})
		s.Saw(t, "POST /api/star", 1)
	})

	t.Run("a write that falls due between calls is held by the next", func(t *testing.T) {
		due := make(chan struct{})
		s.HandleFunc("/api/due", func(http.ResponseWriter, *http.Request) { <-due })
		s.agent.Call(t, "web_page", rig.With(s.on(clickOn("Later")), allowWrite)).OK(t)
		close(due)
		time.Sleep(300 * time.Millisecond)
		s.do(t, pause).wrote(t, write{"POST /api/draft", "held", 0})
		s.Saw(t, "POST /api/draft", 0)
	})

	t.Run("a file needs a yes to reach the page, and another to leave it", func(t *testing.T) {
		path := lab.WriteFile(t, "report.txt", "third quarter")
		upload := rig.With(s.on(page.step(t, "upload", `file "Attachment"`, path)), allowWrite)
		s.agent.Refuse(t, "web_page", upload).Fails(t, "APPROVAL_DENIED")
		result, question := s.agent.Approve(t, "web_page", upload)
		result.OK(t)
		lab.Contains(t, question, path)
		s.do(t, clickOn("Attach")).wrote(t, write{"POST /api/attachments", "held", 0})
		s.approve(t, clickOn("Attach")).wrote(t, write{"POST /api/attachments", "sent", 200})
		s.Saw(t, "POST /api/attachments", 1)
		lab.Contains(t, s.Last(t, "POST /api/attachments").Body, "third quarter")
	})

	t.Run("a token stays masked after the app has replaced it", func(t *testing.T) {
		var count atomic.Int32
		token := func(i int32) string { return fmt.Sprintf("k3Jx9Qm2Lp7Rw4Tn8Vb%d", i) }
		s.HandleFunc("/api/renew", func(w http.ResponseWriter, r *http.Request) {
			lab.Page("application/json", rig.JSON(t, object{"next": token(count.Add(1))}))(w, r)
		})
		s.do(t, clickOn("Renew"))
		s.do(t, clickOn("Renew"))
		lab.Contains(t, s.do(t).View, "Now [redacted]. Now [redacted].")
		// A search must not tell whether a guess is part of one.
		lab.Lacks(t, decode(t, s.agent.Call(t, "web_page", rig.With(s.on(), object{"find": "Jx9Qm2"}))).View, "Now")
		s.agent.KeptSecret(t, token(1), token(2))
	})

	t.Run("a declined write is not sent from an outbox at the next load", func(t *testing.T) {
		const endpoint = "POST /api/notes/{id}/delete"
		decode(t, s.agent.Refuse(t, "web_page", rig.With(s.on(clickOn("Delete")), allowWrite))).
			wrote(t, write{endpoint, "declined", 0})
		s.open(t, "/outbox.html").wrote(t, write{endpoint, "held", 0})
		s.Saw(t, "POST /api/notes/7/delete", 0)
	})

	t.Run("a ref of the last load is stale", func(t *testing.T) {
		s.agent.Call(t, "web_page", s.on(page.step(t, "click", `button "Star"`))).Fails(t, "INVALID_ARGS", "stale")
	})

	t.Run("a revoke closes it", func(t *testing.T) {
		s.agent.Call(t, "web_site_revoke", object{"origin": s.origin}).OK(t)
		s.agent.Call(t, "web_page", s.on()).Fails(t, "ORIGIN_NOT_AUTHORIZED")
		s.agent.Authorize(t, s.origin)
		s.agent.Call(t, "web_page", s.on()).Fails(t, "INVALID_ARGS", "no open page")
	})
}
