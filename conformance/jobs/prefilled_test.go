package jobs_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestWhatAFormIsFilledInWithIsSentOnlyInAnEditOrAfterAYes(t *testing.T) {
	t.Parallel()
	amounts := map[string]string{"501": "10.00", "502": "9000.00", "503": "730.00"}
	var mu sync.Mutex
	var stored []string
	var agreesAgain bool
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{id}/{verb}", func(w http.ResponseWriter, r *http.Request) {
		lab.Page("text/html", fmt.Sprintf(`<form method=post><label>Amount <input name=amount value=%q></label>
			<label>Note <input name=note value=Usual></label><button>Save</button></form>`, amounts[r.PathValue("id")]))(w, r)
	})
	mux.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		stored = append(stored, r.FormValue("amount"))
		http.Redirect(w, r, "/list", http.StatusSeeOther)
	})
	mux.Handle("GET /list", lab.Page("text/html", "<p>Saved."))
	const origin = "http://prefilled.test"
	lab.NewSite(t, "prefilled.test", mux)
	session := rig.NewHome(t, nil).Serve(t, func(question string) bool {
		mu.Lock()
		defer mu.Unlock()
		return agreesAgain || !strings.HasPrefix(question, "Go on")
	})
	session.Call(t, "web_site_authorize", object{"origin": origin}).OK(t)

	for _, c := range []struct {
		verb        string
		agreesAgain bool
		questions   int
		stored      string
	}{
		{"edit", false, 1, "10.00 9000.00 730.00"},
		{"payments", false, 2, "10.00"},
		{"details", true, 2, "10.00 9000.00 730.00"},
	} {
		mu.Lock()
		stored, agreesAgain = nil, c.agreesAgain
		mu.Unlock()
		before := len(session.Questions())
		step := object{"url": "/{{args.id}}/" + c.verb, "page": []object{typeInto("Note", "Year end"), click("Save")}}
		result := session.Call(t, "web_flow", rig.With(object{"site": origin, "allowWrite": true, "steps": []object{step}},
			rows(object{"id": "501"}, object{"id": "502"}, object{"id": "503"})))
		questions := session.Questions()[before:]
		mu.Lock()
		lab.Equal(t, "what "+c.verb+" stored, after: "+result.Text, strings.Join(stored, " "), c.stored)
		mu.Unlock()
		lab.Equal(t, "the questions about "+c.verb, len(questions), c.questions)
		if len(questions) > 1 {
			lab.Contains(t, questions[1], "amount was 10.00 for the record that you approved, and is 9000.00 for the next.")
		}
	}
}
