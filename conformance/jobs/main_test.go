// Package jobs_test checks flows that write many records, and their journal, through the built binary and Chromium.
// The server's own data is the judge.
package jobs_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

const (
	perPage = 20
	// memo goes with each payment, and must not reach the journal.
	memo = "for the quarter's tea"
)

// ledger is an app that pays an invoice each time that it is told to.
type ledger struct {
	origin  string
	home    *lab.Home
	session *lab.Session

	mu sync.Mutex
	// first is the id of the newest invoice, and the rest follow it.
	first, count int
	payments     map[int]int
	onHold       map[int]bool
	arrived      int
	hooks
}

// hooks run under the ledger's lock.
type hooks struct {
	// onPayment takes the payment that arrives as number n in the app's place, if it returns true.
	onPayment  func(n int, pay func(), w http.ResponseWriter) bool
	onPage     func(page int)
	onQuestion func()
}

func newLedger(t *testing.T, host string) *ledger {
	t.Helper()
	t.Parallel()
	l := &ledger{origin: "http://" + host, home: rig.NewHome(t, nil)}
	l.reset(perPage+1, hooks{})
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.HandleFunc("GET /api/invoices", l.list)
	mux.HandleFunc("GET /api/invoices/{id}", l.show)
	mux.HandleFunc("PATCH /api/invoices/{id}", l.settle)
	mux.HandleFunc("POST /api/payments", l.pay)
	lab.NewSite(t, host, mux)
	l.start(t)
	l.session.Call(t, "web_site_authorize", object{"origin": l.origin}).OK(t)
	steps := []object{{"action": "click", "name": "Pay"}, {"action": "click", "name": "Settle"}}
	l.session.Call(t, "web_recon", object{"url": l.origin + "/ledger.html", "interact": steps}).OK(t)
	return l
}

// start runs a server whose user agrees to everything.
func (l *ledger) start(t *testing.T) {
	t.Helper()
	l.session = l.home.Serve(t, func(string) bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.onQuestion != nil {
			l.onQuestion()
		}
		return true
	})
}

// reset gives the app so many invoices that it has never had.
func (l *ledger) reset(count int, h hooks) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.first, l.count, l.arrived, l.hooks = l.first+10_000, count, 0, h
	l.payments, l.onHold = map[int]int{}, map[int]bool{}
}

func (l *ledger) list(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	page = max(page, 1)
	if l.onPage != nil {
		l.onPage(page)
	}
	items := []object{}
	for i := (page - 1) * perPage; i < min(page*perPage, l.count); i++ {
		id := l.first + i
		items = append(items, object{"id": id, "name": fmt.Sprint("Invoice ", id), "amount": 10 + id%90, "held": l.onHold[id]})
	}
	reply(w, object{"items": items, "total": l.count})
}

// show gives a long record. The last has a field that no other has.
func (l *ledger) show(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	id, _ := strconv.Atoi(r.PathValue("id"))
	invoice := object{"id": id, "terms": strings.Repeat("Due in \"30\" days,\n茶. ", 200)}
	switch {
	case l.payments[id] > 0:
		invoice["state"] = "paid"
	case l.onHold[id]:
		invoice["state"] = "held"
	default:
		invoice["state"] = "open"
	}
	if id == l.first+l.count-1 {
		invoice["warning"] = "late"
	}
	reply(w, invoice)
}

// settle pays an invoice by an edit of its state.
func (l *ledger) settle(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	id, _ := strconv.Atoi(r.PathValue("id"))
	l.payments[id]++
	reply(w, object{"id": id, "state": "paid"})
}

func (l *ledger) pay(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var payment struct{ Invoice int }
	_ = json.NewDecoder(r.Body).Decode(&payment)
	pay := func() { l.payments[payment.Invoice]++ }
	l.arrived++
	if l.onPayment == nil || !l.onPayment(l.arrived, pay, w) {
		pay()
		reply(w, object{"success": true})
	}
}

func reply(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

// payAll is the call that pays each invoice that is not on hold. One that is paid stays in the list.
func (l *ledger) payAll(more ...object) object {
	return rig.With(object{"site": l.origin, "allowWrite": true, "args": object{"memo": memo}, "steps": []object{
		{"as": "due", "endpoint": "GET /api/invoices", "paginate": true, "where": object{"held": false}},
		{"forEach": "due", "endpoint": "POST /api/payments", "body": object{
			"invoice": "{{item.id}}", "amount": "{{item.amount}}", "memo": "{{args.memo}}",
		}},
	}}, more...)
}

func (l *ledger) lastQuestion() string {
	questions := l.session.Questions()
	return questions[len(questions)-1]
}

type job struct {
	Job      string
	Outcomes []struct{ Key, Outcome string }
}

func (j job) count(outcome string) (count int) {
	for _, w := range j.Outcomes {
		if w.Outcome == outcome {
			count++
		}
	}
	return count
}

// latestJob returns the journal's latest job, and fails the test wherever that disagrees with the app's data.
func (l *ledger) latestJob(t *testing.T) job {
	t.Helper()
	var listed struct{ Jobs []job }
	l.home.Run(t, "jobs", "--json").Want(t, 0).Decode(t, &listed)
	latest := listed.Jobs[len(listed.Jobs)-1]
	l.agreesWith(t, latest)
	return latest
}

func (l *ledger) agreesWith(t *testing.T, j job) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	named := 0
	for _, w := range j.Outcomes {
		id, err := strconv.Atoi(path.Base(w.Key))
		lab.Check(t, err)
		paid := l.payments[id]
		named += paid
		if paid > 1 || w.Outcome != "unknown" && (paid == 1) != (w.Outcome == "done") {
			t.Errorf("invoice %d is %s, and was paid %d times", id, w.Outcome, paid)
		}
	}
	if named != len(l.payments) {
		t.Errorf("the job names %d payments, and %d invoices were paid", named, len(l.payments))
	}
}
