package pattern_test

import (
	"cmp"
	"strings"
	"testing"

	"airlock/host/internal/pattern"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
)

func fields(text string) (all []browser.Field) {
	for pair := range strings.SplitSeq(text, "&") {
		if name, value, isPair := strings.Cut(pair, "="); isPair {
			all = append(all, browser.Field{Name: name, Value: value})
		}
	}
	return all
}

// write reads "PATH BODY", and after a bar the record as it was.
func write(text string) browser.Write {
	path, rest, _ := strings.Cut(text, " ")
	body, before, _ := strings.Cut(rest, "|")
	_, query, _ := strings.Cut(path, "?")
	return browser.Write{
		Method: "POST", URL: "https://app.test" + path, Query: fields(query), Fields: fields(body), Before: fields(before),
		Controls: []abi.Control{{Name: "state", Options: []abi.Option{{Value: "o", Label: "Open"}, {Value: "c", Label: "Closed"}}}},
	}
}

func admit(firstValues, ownValues string, first, own browser.Write) error {
	pages := &abi.Pages{Names: []string{"a", "b", "c"}, Steps: []abi.Step{{Action: "click", Name: "Edit", Row: "{{a}}"}}}
	pages.Names = pages.Names[:strings.Count(firstValues, ",")+1]
	p := &pattern.Pattern{Pages: pages, First: abi.PageRecord{Values: strings.Split(firstValues, ",")}, Writes: []browser.Write{first}}
	return p.For(abi.PageRecord{Values: strings.Split(ownValues, ",")}).Admit(own)
}

func TestOnlyTheRecordsOwnValuesMayDiffer(t *testing.T) {
	for _, c := range []struct{ firstValues, ownValues, first, own, refusal string }{
		{"14,Old", "15,New", "/t/14 title=Old", "/t/15 title=New", ""},
		{"1,x", "2,y", "/t post=1&author=1&title=x", "/t post=2&author=1&title=y", ""},
		{"Ann", "O'Neil", "/q sql=SET n='Ann'&html=<p>Ann</p>", `/q sql=SET n='O\'Neil'&html=<p>O'Neil</p>`, ""},
		{"A,", "B,7", "/t name=A&code=", "/t name=B&code=7", ""},
		{"A,7", "B,", "/t name=A&code=7", "/t name=B&code=", ""},
		{"Open", "Closed", "/t state=o", "/t state=c", ""},
		{"A", "B", "/t?_=171 n=A&_wpnonce=aa&_nocache=19", "/t?_=172 n=B&_wpnonce=bb&_nocache=20", ""},
		{"A", "B", "/t/edit n=A&note=x&box=on|n=P&note=x&box=on", "/t/edit n=B&note=y|n=Q&note=y", ""},
		{"A", "B", "/t/edit/3 n=A&note=x|n=P&note=x", "/t/edit/4 n=B&note=y&more=1|n=Q&note=y&more=1", ""},
		{"A", "B", "/t/3 _method=patch&n=A&sum=1|n=&sum=1", "/t/4 _method=patch&n=B&sum=2|n=&sum=2", ""},
		{"A", "B", "/t?action=editpost n=A&sum=1|n=&sum=1", "/t?action=editpost n=B&sum=2|n=&sum=2", ""},
		{"Fault 14", "Fault 15", "/r id=7&method=w&params.0.0=3&params.1.n=Fault 14&ts.3=11", "/r id=9&method=w&params.0.0=4&params.1.n=Fault 15&ts.4=12", ""},
		{"A", "1", "/t/1 n=A", "/t/3 n=1", ""},
		{"Fault 13,x", "Fault 15,y", "/q where[]=id is 13&sql=set x if id is 13", "/q where[]=id is 15&sql=set y if id is 15", ""},
		{"A", "B", "/t n=A&client=15479d7a-bd86-4969-99f9-7e7e8734aaf1", "/t n=B&client=25479d7a-bd86-4969-99f9-7e7e8734aaf2", ""},
		{"A", "B", "/posts/12 id=12&title=A", "/posts/13 id=13&title=B", ""},

		{"14,Old", "15,New", "/t/14 title=Old", "/t/14 title=New", `lacks this record's "a"`},
		{"14,Old", "15,New", "/t/14 title=Old", "/t/16 title=New", "segment 2"},
		{"14,Old", "15,New", "/t/14 title=Old", "/t/15 title=Old", `lacks this record's "b"`},
		{"14,Old", "15,New", "/t/14 title=Old", "/t/15 title=Other", "title"},
		{"14,Old", "15,New", "/t/14 title=Old", "/t/15/delete title=New", "segment 3"},
		{"14,Old", "15,New", "/t/14 title=Old", "/u/15 title=New", "segment 1"},
		{"A", "B", "/t?do=save n=A", "/t?do=drop n=B", "the field do"},
		{"502,Late", "503,Lost", "/502/refund why=Late&amount=10|why=&amount=10", "/503/refund why=Lost&amount=10|why=&amount=10", ""},
		{"502,Late", "503,Lost", "/502/refund why=Late&amount=10|why=&amount=10", "/503/refund why=Lost&amount=9000|why=&amount=9000", "amount"},
		{"502,Late", "503,Lost", "/502/credits why=Late&amount=10|why=&amount=10", "/503/credits why=Lost&amount=9000|why=&amount=9000", "amount"},
		{"502", "503", "/pay order_id=502&amount=10|order_id=502&amount=10", "/pay order_id=503&amount=9000|order_id=503&amount=9000", "amount"},
		{"502", "503", "/pay/create/502 amount=10|amount=10", "/pay/create/503 amount=9000|amount=9000", "amount"},
		{"502", "503", "/502/change-plan amount=10|amount=10", "/503/change-plan amount=9000|amount=9000", "amount"},
		{"702,25", "703,35", "/credits account=702&walletId=40&sum=25", "/credits account=703&walletId=88&sum=35", "walletId"},
		{"A", "B", "/t n=A", "/t n=B&_delete=", "_delete"},
		{"A", "B", "/t n=A&amount=10", "/t n=B&amount=5000", "amount"},
		{"A", "B", "/t/3 n=A&owner_id=8", "/t/4 n=B&owner_id=9", "differs"},
		{"A", "B", "/t/edit n=A&note=x|n=P&note=x", "/t/edit n=B&note=|n=Q&note=y", "note"},
		{"A", "B", "/t/edit n=A&note=x|n=P&note=x", "/t/edit n=B|n=Q&note=y", "note"},
		{"A", "B", "/t n=A&state=o", "/t n=B&state=c", "state"},
		{"A", "B", "/t/edit n=A&note=x|n=P&note=x", "/t/edit n=B&note=x|n=Q&note=y", "note"},
	} {
		err := admit(c.firstValues, c.ownValues, write(c.first), write(c.own))
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q after %q: got %v, want %s", c.own, c.first, err, cmp.Or(c.refusal, "no refusal"))
		}
	}
}

func TestAnotherRowOrControlIsRefused(t *testing.T) {
	using := func(text, label, place string) browser.Write {
		w := write(text)
		w.Used = []browser.Used{{Step: 1, Action: "click", Label: label, Place: place}}
		return w
	}
	first := using("/t/3 n=1", "Edit", "Bo")
	for used, isOwn := range map[[2]string]bool{{"Edit", "Ann"}: true, {"Edit", "Ann Lee"}: false, {"Edit", "Bo"}: false, {"Copy", "Ann"}: false} {
		if err := admit("Bo", "Ann", first, using("/t/4 n=1", used[0], used[1])); (err == nil) != isOwn {
			t.Errorf("%q: %v", used, err)
		}
	}
}

func TestABinaryMessageHasOnlyTheRecordsWordsAndIsSentOnce(t *testing.T) {
	message := func(text string) browser.Write {
		return browser.Write{Method: "WS", URL: "wss://app.test/s", Binary: true, Bytes: []byte("\xff\x0a\x06" + text)}
	}
	p := &pattern.Pattern{
		Pages: &abi.Pages{Names: []string{"city"}}, First: abi.PageRecord{Values: []string{"Paris"}},
		Writes: []browser.Write{message("rename\x12\x05Paris")},
	}
	record := p.For(abi.PageRecord{Values: []string{"Lisbon"}})
	for _, c := range []struct {
		text    string
		isFirst bool
	}{{"delete\x12\x06Lisbon", false}, {"rename\x12\x05Paris", false}, {"rename\x12\x06Lisbon", true}, {"rename\x12\x06Lisbon", false}} {
		if err := record.Admit(message(c.text)); (err == nil) != c.isFirst {
			t.Errorf("%q: %v", c.text, err)
		}
	}
}

// FuzzPattern checks that no write panics, and that a job's yes never covers a field that its first record lacks.
func FuzzPattern(f *testing.F) {
	f.Add("14", "15", "/t/14 title=Old&n[14]=1", "/t/15 title=Old&n[15]=1")
	f.Add("(", `\`, "/t/edit?_=1 a=(|a=x", "/t/edit?_=2 a=\xff|a=y")
	f.Fuzz(func(t *testing.T, firstValue, ownValue, first, own string) {
		if strings.Contains(firstValue+ownValue, ",") {
			t.Skip()
		}
		_ = admit(firstValue, ownValue, write(first), write(own))
		const added = "a field that is no value's"
		more := write(own)
		more.Fields = append(more.Fields, browser.Field{Name: added, Value: added})
		isKnown := strings.Contains(strings.ToLower(first+own+ownValue), "field")
		if !isKnown && admit(firstValue, ownValue, write(first), more) == nil {
			t.Error("an added field passed")
		}
	})
}
