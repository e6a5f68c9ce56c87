package replay_test

import (
	"testing"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/page"
	"airlock/guest/internal/replay"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

func TestARecordOnAPageIsDoneOnlyOnEvidence(t *testing.T) {
	parse := func(html string) *extract.Page {
		parsed, err := page.FromHTML("<p>Tickets</p>"+html, "https://app.test/")
		if err != nil {
			t.Fatal(err)
		}
		return &extract.Page{Page: parsed}
	}
	const call = `{"id":7,"method":"write"}`
	message := abi.Exchange{Method: effect.MethodSocket}
	form := abi.Exchange{Method: "POST", Type: "Document", Status: 200, Body: "title=a"}
	for _, c := range []struct {
		write       abi.Exchange
		after, want string
	}{
		{abi.Exchange{Method: "POST", Status: 200, Body: call, Response: `{"id":7,"result":null}`}, "", "done"},
		{abi.Exchange{Method: "POST", Status: 200, Body: call, Response: `{"id":7,"error":["UserError",[]]}`}, "", "failed"},
		{abi.Exchange{Method: "POST"}, "", "unknown"},
		{abi.Exchange{Method: "POST", Status: 502}, "", "unknown"},
		{abi.Exchange{Method: "POST", Type: "Document", Status: 302}, `<b class="error">Overdue</b>`, "done"},
		{form, `<input name="title">`, "unknown"},
		{form, `<p class="error">Too long</p><input name="title">`, "failed"},
		{message, "", "unknown"},
		{message, "<p>2 tickets</p>", "done"},
		{message, `<div role="alert"><div data-testid="stAlertContentError">Taken</div></div>`, "failed"},
	} {
		c.write.Outcome = abi.OutcomeSent
		if got, evidence := replay.JudgePage([]abi.Exchange{c.write}, parse(""), parse(c.after), c.after != ""); got != c.want {
			t.Errorf("%+v, then %q: %s (%s), want %s", c.write, c.after, got, evidence, c.want)
		}
	}
}
