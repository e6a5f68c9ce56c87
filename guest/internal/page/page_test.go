package page_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/page"
	"airlock/guest/internal/page/pagetest"
	"airlock/shared/abi"
)

const origin = "https://app.test"

func served(t *testing.T, markup string) *page.Page {
	t.Helper()
	p, err := page.FromHTML(markup, origin+"/list")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// check asks the same of a page as it is served and as it runs.
func check[T comparable](t *testing.T, cases map[string]T, answer func(*page.Page) T) {
	t.Helper()
	for markup, want := range cases {
		running := pagetest.Snapshot(1, markup)
		running.URL = origin + "/list"
		for kind, p := range map[string]*page.Page{
			"served": served(t, markup), "running": page.FromSnapshot([]abi.Document{running}),
		} {
			if got := answer(p); got != want {
				t.Errorf("%s, %s\ngives %v\n want %v", markup, kind, got, want)
			}
		}
	}
}

func allText(p *page.Page) string { return strings.ReplaceAll(p.Root().Lines(), "\n", "¶") }

func TestVisibleText(t *testing.T) {
	check(t, map[string]string{
		`a<b>b</b><span hidden>no</span> c<p>d<br>e`:                                  "ab c¶d¶e",
		`<span aria-hidden=true>121</span><span class=sr-only>121 posts</span>`:       "121",
		`<span class=sr-only>3 of 5</span> <span aria-hidden=true>3</span>`:           "3",
		`<span aria-hidden=true>×</span><span class="a visually-hidden">Close</span>`: "× Close",
		"<b>\ue816</b> 张\ue816": "张\ue816",
	}, allText)
	for markup, want := range map[string]string{
		`a<span style="visibility: Hidden">no</span><span style="display:none;display:inline">b</span>`:       "ab",
		`<table><td><span class=d-none>7</span>a<span class="d-none d-md-inline">b</span></table>`:            "ab",
		`a<span class=hidden>b</span><dialog>no</dialog><span hidden=until-found>c</span><iframe>no</iframe>`: "abc",
	} {
		if got := allText(served(t, markup)); got != want {
			t.Errorf("%s gives %q, want %q", markup, got, want)
		}
	}
}

func TestAFieldsLabel(t *testing.T) {
	check(t, map[string]string{
		`<label for=x>Title *</label><p>Other<p><input id=x>`:           "Title",
		`<b id=l>Due</b><p><input id=x aria-labelledby=l>`:              "Due",
		`Owner <input id=x name=o>`:                                     "Owner",
		`Tags: <input type=checkbox id=x> red`:                          "red",
		`<table><tr><td>Private<td><input type=checkbox id=x></table>`:  "Private",
		`<div class=label>Room</div><div><p><input id=x></div>`:         "Room",
		`<table><tr><th>Who<th>Hours<tr><td>Ann<td><input id=x name=h>`: "h",
		`<h2>Edit</h2><input id=x placeholder=Search>`:                  "Search",
	}, func(p *page.Page) string {
		return p.Root().Find(func(n *page.Node) bool { return n.Attr("id") == "x" }).Name()
	})
}

func TestSecretsAreMaskedByTheirLabels(t *testing.T) {
	check(t, map[string]string{
		`<table><tr><th>Password<td>correct horse <a href=/c>Change</a><tr><th>Name<td>Ann`:   "Password ■Change¶Name Ann",
		`<table><tr><td>密码：<td>芝麻开门<td>PIN<td>12`:                                             "密码： ■ PIN ■",
		`<table><tr><th colspan=2>Who<th>API key<tr><td>a<td>b<td>c<tr><td>d<td>e<td>`:        "Who API key¶a b ■¶d e",
		`<table><tr><th>Who<th>PIN</table><table><tr><td>Ann<td>1</table>`:                    "Who PIN¶Ann ■",
		`<dl><dt>Recovery codes<dd>one<dd>two<dt>Owner<dd>Ann`:                                "Recovery codes¶■¶■¶Owner¶Ann",
		`<h2>Backup codes</h2><p>Keep them safe.<ul><li>4f2a-9c1b<li>77ab-0e3d</ul>`:          "Backup codes¶Keep them safe.¶■¶■",
		`<p><b>Password:</b> swordfish<p>PIN: 1234<p>Password: too short`:                     "Password:■¶PIN: ■¶Password: too short",
		`<label>Wi-Fi password <input value=swordfish></label>`:                               "Wi-Fi password ■",
		`<table><tr><th>Id<th>Key<tr><td>a8Xk29fLq0Zp7Tw3m1<td>a8Xk29fLq0Zp7Tw3m2`:            "Id Key¶a8Xk29fLq0Zp7Tw3m1 ■",
		`<dl><dt>Secretary<dd>Ann<dt>Password changed<dd>May<dt>Session<dd>Late<dt>Spin<dd>1`: "Secretary¶Ann¶Password changed¶May¶Session¶Late¶Spin¶1",
		`<table><tr><th>No.<th>Title<th>State<th>Age<tr><td>1<td>Lost password<td>open<td>2`:  "No. Title State Age¶1 Lost password open 2",
		`<div>Password</div><div>Notifications</div><div>2030-01-02</div>`:                    "Password¶Notifications¶2030-01-02",
	}, func(p *page.Page) string { return strings.ReplaceAll(allText(p), "[redacted]", "■") })
}

func TestHTMLIsWrittenAgainMasked(t *testing.T) {
	p := served(t, `<nav>Menu</nav><p>a &lt; b<script>1<2</script><input name=pin value=1><input value=""><textarea>c</textarea>`)
	const want = `<html><head></head><body><p>a &lt; b<script>1<2</script>` +
		`<input name="pin" value="[redacted]"><input value=""><textarea>c</textarea></p></body></html>`
	if got := string(p.HTML(func(n *page.Node) bool { return n.Tag == "nav" })); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSignInPages(t *testing.T) {
	const fields = `<input name=u><input type=password name=p>`
	check(t, map[string]bool{
		`<form>` + fields + `<button>Anmelden</button></form>`:                           true,
		`<form>` + fields + `<button>ግባ</button></form>`:                                 true,
		`<h1>Sign in</h1>` + fields + `<input name=code><button>Go</button>`:             true,
		`<a hidden href=/logout>Out</a>` + fields + `<button>登 录</button>`:               true,
		`<h1>Login settings</h1><form>` + fields + `<button>Save</button></form>`:        false,
		`<form>` + fields + `<button>Speichern</button></form>`:                          false,
		`<a href=/logout>Bye</a><form>` + fields + `<button>OK</button></form>`:          false,
		`<form>` + fields + `<input type=password name=again><button>Go</button></form>`: false,
		`<p>News<form hidden>` + fields + `<button>Log in</button></form>`:               false,
	}, (*page.Page).AsksForSignIn)
}

func TestARowsLinkIsItsRecordsPage(t *testing.T) {
	links := func(markup string) (got string) {
		p := served(t, "<ul>"+markup)
		for _, link := range p.RecordLinks(p.Root().Find(func(n *page.Node) bool { return n.Tag == "ul" }).Children()) {
			if got += "|"; link != nil {
				got += link.Attr("href")
			}
		}
		return got
	}
	for _, action := range []string{
		`<a href=/c/%d>Cancel</a>`, `<a href=/c/%d>Disable</a>`, `<a href=/c/%d>Löschen</a>`, `<a href=/c/%d>×</a>`,
		`<a href=/c/%[1]d>Cancel order no. %[1]d</a>`, `<a href=/vm/%d/restart>Go</a>`, `<a href="?do=remove&id=%d">Go</a>`,
		`<a href=/c/%d><i class="fa fa-trash"></i></a>`, `<a href=/c/%d><img alt=Delete></a>`, `<a href=/c/%d class="btn btn-delete">Go</a>`,
		`<a href="/c?id=%d&_wpnonce=9f86d08188">Go</a>`, `<a href=/r/%d data-method=put>Go</a>`, `<a href=/r/%d hx-delete=/r>Go</a>`,
		`<a href=/c/%d onclick="return confirm('Sure?')">Go</a>`,
	} {
		one, two := "<li>"+fmt.Sprintf(action, 1), "<li>"+fmt.Sprintf(action, 2)
		if got := links(one + `<a href=/r/1>Ann</a>` + two); got != "|/r/1|" {
			t.Errorf("%s gives %s", action, got)
		}
	}
	for markup, want := range map[string]string{
		`<li><a href=/tickets/7>Delete old backups</a>`:                                                         "|/tickets/7",
		`<li><a href=/t/7>Reset password</a><li><a href=/t/8 class=text-truncate>Jam</a>`:                       "|/t/7|/t/8",
		`<li><a href=/posts/delete-old-backups>Delete old backups</a>`:                                          "|/posts/delete-old-backups",
		`<li><a href=/c/7>Cancel</a>`:                                                                           "|",
		`<li><a href="/r?id=1&token=abcd">A</a></ul><a href="/a?token=abcd">B</a><a href="/b?token=abcd">C</a>`: "|/r?id=1&token=abcd",
	} {
		if got := links(markup); got != want {
			t.Errorf("%s gives %s, want %s", markup, got, want)
		}
	}
}

func TestSelectors(t *testing.T) {
	const markup = `<ul><li id=a>Ann <b id=b>new</b><li id=c class=x>Bob <span hidden>Ann</span></ul><input id=d type=radio value=2 checked>`
	for css, want := range map[string]string{
		`li:contains("Ann")`: "a", `:is(ul > .x, b)`: "bc", `li:not(ul > .x)`: "a", `input[value="2"]:checked`: "d",
		`ul >>> li:has(b), li:nth-child(2)`: "ac",
	} {
		selector, err := page.ParseSelector(css)
		if err != nil {
			t.Fatal(err)
		}
		check(t, map[string]string{markup: want}, func(p *page.Page) (ids string) {
			for _, n := range selector.Find(p.Root()) {
				ids += n.Attr("id")
			}
			return ids
		})
	}
}
