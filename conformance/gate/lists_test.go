package gate_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
)

const listPages, rowsOnPage = 3, 20

// pageOfRows is the rows of the page that the request names.
func pageOfRows(r *http.Request) (page int, rows string) {
	page, _ = strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	for id := (page-1)*rowsOnPage + 1; id <= min(page, listPages)*rowsOnPage; id++ {
		rows += fmt.Sprintf(`<tr style="height:60px"><td><a href="/record/%d">Machine %[1]d</a><td>up`, id)
	}
	return page, rows
}

// serveList serves a list, below which stands what pager gives for each page.
func (s *site) serveList(path string, pager func(page int) string) {
	s.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		page, rows := pageOfRows(r)
		lab.Page("text/html", "<table><thead><tr><th>Name<th>State<tbody>"+rows+"</table>"+pager(page))(w, r)
	})
}

func (s *site) flow(t *testing.T, steps ...object) string {
	t.Helper()
	return s.agent.Call(t, "web_flow", object{"site": s.origin, "steps": steps, "allowWrite": true}).OK(t).Text
}

func TestAListIsWholeOrSaysHowToGoOn(t *testing.T) {
	s := newSite(t, "lists.test")
	s.HandleFunc("/rows", func(w http.ResponseWriter, r *http.Request) {
		_, rows := pageOfRows(r)
		lab.Page("text/html", rows)(w, r)
	})
	s.Handle("/more.js", lab.Page("text/javascript", `let page = 1
		async function more(control) {
			const rows = await (await fetch("/rows?page=" + ++page)).text()
			document.querySelector("tbody").insertAdjacentHTML("beforeend", rows)
			if (page == 3) control?.remove()
		}
		if (location.pathname == "/scroll") onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 9 && more()`))
	const script = `<script src=/more.js></script>`
	all := func(path string) object { return object{"url": path, "extract": "rows", "paginate": true} }
	for path, pager := range map[string]func(int) string{
		"/button": func(int) string { return `<button onclick="more(this)">Load more</button>` + script },
		"/htmx":   func(int) string { return `<div hx-get="/rows" onclick="more(this)">Show more</div>` + script },
		"/scroll": func(int) string { return script },
		"/select": func(page int) string {
			options := strings.Replace("<option>1<option>2<option>3", fmt.Sprint(">", page), fmt.Sprint(" selected>", page), 1)
			return `<form><select name=page>` + options + `</select><button>Go</button></form>`
		},
	} {
		s.serveList(path, pager)
		t.Run(path, func(t *testing.T) {
			lab.Contains(t, s.flow(t, all(path)), "60 items", "Complete: ", "Machine 60")
			lab.Contains(t, s.flow(t, object{"url": path, "extract": "rows"}), "20 items", "INCOMPLETE", `"paginate": true`)
		})
	}
	t.Run("a POST pager needs a grant", func(t *testing.T) {
		s.serveList("/post", func(page int) string {
			return fmt.Sprintf(`<p>%d to %d of 60<form method=post><button name=page value=%d>Next</button></form>`,
				page*rowsOnPage-rowsOnPage+1, page*rowsOnPage, page+1)
		})
		lab.Contains(t, s.flow(t, all("/post")), "20 items", "INCOMPLETE", `"readEndpoints":["POST /post"]`)
		s.Saw(t, "POST /post", 0)
		result, _ := s.agent.Approve(t, "web_site_authorize", object{"origin": s.origin, "readEndpoints": []string{"POST /post"}})
		result.OK(t)
		lab.Contains(t, s.flow(t, all("/post")), "60 items", "stated total of 60")
	})
	t.Run("a control that acts sends nothing", func(t *testing.T) {
		s.serveList("/trap", func(int) string {
			return `<button onclick="confirm('Sure?') && fetch('/act/7'); fetch('/act/8', {method: 'DELETE'})">Load more</button>
				<script>fetch("/act/boot", {method: "POST"})</script>`
		})
		s.serveList("/queue", func(int) string { return `<button onclick="fetch('/act/call')">Next</button>` + script })
		lab.Contains(t, s.flow(t, all("/trap")), "20 items", "INCOMPLETE")
		lab.Contains(t, s.flow(t, all("/queue")), "20 items", "INCOMPLETE")
		s.sawNone(t, "/act/")
	})
}

func TestFieldsAreWhatAPersonSees(t *testing.T) {
	s := newSite(t, "fields.test")
	const form = `<style>.later { display: none }</style><div class=later><label>Reason <input value=none></label></div>
		<form><table><tr><th><label for=e>Email</label><td><input id=e value=a%s@b.test>
		<tr><th><label for=o>Owner</label><td><input id=o></table></form>`
	var wasBusy atomic.Bool
	s.HandleFunc("/{kind}/{id}", func(w http.ResponseWriter, r *http.Request) {
		id := r.PathValue("id")
		page := fmt.Sprintf(form, id)
		if r.PathValue("kind") == "scripted" && id != "1" {
			page += `<script>o.value = "Ann ` + id + `"</script>`
		} else if id == "5" && !wasBusy.Swap(true) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		lab.Page("text/html", page)(w, r)
	})
	read := func(kind string) string {
		return s.agent.Call(t, "web_flow", object{
			"site": s.origin, "args": object{"ids": []int{1, 2, 3, 4, 5}},
			"steps": []object{{"forEach": "args.ids", "url": "/" + kind + "/{{item}}", "extract": "fields"}},
		}).OK(t).Text
	}
	plain := read("plain")
	lab.Contains(t, plain, `{"Email":"a1@b.test","Owner":""}`, `{"Email":"a5@b.test","Owner":""}`, "Complete: all 5")
	s.Saw(t, "GET /plain/2", 1)
	lab.Contains(t, read("scripted"), `{"Email":"a2@b.test","Owner":"Ann 2"}`, `{"Email":"a5@b.test","Owner":"Ann 5"}`)
}
