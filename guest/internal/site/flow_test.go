package site_test

import (
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	records = 95
	perPage = 20
)

// rows returns the records after the first skip, as JSON.
func rows(skip int) string {
	var items []string
	for id := skip + 1; id <= min(skip+perPage, records); id++ {
		items = append(items, fmt.Sprintf(`{"id":%d,"owner":{"team":%d}}`, id, id%10))
	}
	return "[" + strings.Join(items, ",") + "]"
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func param(r abi.Request, key string) int {
	u, _ := url.Parse(r.URL)
	return number(u.Query().Get(key))
}

func variable(r abi.Request, path string) int {
	body, _ := tree.Parse(r.Body)
	return number(body.At("variables." + path).Scalar())
}

// after fills format with the position of the next page, or gives last.
func after(skip int, format, last string) string {
	if skip+perPage >= records {
		return last
	}
	return fmt.Sprintf(format, skip+perPage)
}

func TestPaginationIsSpottedAndFollowed(t *testing.T) {
	for name, api := range map[string]struct {
		target, body string
		serve        func(abi.Request) (body, link string)
	}{
		"page": {target: "/l?page=2", serve: func(r abi.Request) (string, string) { return rows((param(r, "page") - 1) * perPage), "" }},
		"page from zero, echoed": {target: "/l", serve: func(r abi.Request) (string, string) {
			return fmt.Sprintf(`{"content":%s,"page":%d}`, rows(param(r, "page")*perPage), param(r, "page")), ""
		}},
		"last page for ever": {target: "/l?p=1", serve: func(r abi.Request) (string, string) { return rows(min(param(r, "p")-1, 4) * perPage), "" }},
		"offset": {target: "/l?limit=20", serve: func(r abi.Request) (string, string) {
			return `{"tags":[],"results":` + rows(param(r, "offset")) + `,"total":95}`, ""
		}},
		"cursor": {target: "/l", serve: func(r abi.Request) (string, string) {
			return `{"things":` + rows(param(r, "pageToken")) + `,"nextPageToken":` + after(param(r, "pageToken"), `"%d"`, `""`) + "}", ""
		}},
		"link": {target: "/l", serve: func(r abi.Request) (string, string) {
			return `{"data":` + rows(param(r, "x")) + `,"links":{"next":` + after(param(r, "x"), `"/l?x=%d"`, "null") + "}}", ""
		}},
		"link header": {target: "/l", serve: func(r abi.Request) (string, string) {
			return rows(param(r, "x")), `</l>; rel="first"` + after(param(r, "x"), `, </l?x=%d>; rel="next"`, "")
		}},
		"GraphQL skip": {target: "/l", body: `{"query":"query L { l }","variables":{"options":{"take":20}}}`, serve: func(r abi.Request) (string, string) {
			return `{"data":{"l":{"items":` + rows(variable(r, "options.skip")) + `,"totalItems":95}}}`, ""
		}},
		"GraphQL connection": {target: "/l", body: `{"query":"query L($after: ID) { l }"}`, serve: func(r abi.Request) (string, string) {
			skip := variable(r, "after")
			return fmt.Sprintf(`{"data":{"l":{"nodes":%s,"pageInfo":{"endCursor":"%d","hasNextPage":%t}}}}`, rows(skip), skip+perPage, skip+perPage < records), ""
		}},
	} {
		t.Run(name, func(t *testing.T) {
			seen, id := get(api.target, ""), "GET /l"
			if api.body != "" {
				seen, id = post(api.target, api.body, ""), "POST /l L"
			}
			seen.Response, seen.ResponseHeaders["link"] = api.serve(abi.Request{URL: seen.URL, Body: api.body})
			w := newWorld(t, seen)
			w.serve = func(r abi.Request) abi.Answer {
				body, link := api.serve(r)
				return abi.Answer{Status: 200, Body: body, Headers: map[string]string{"content-type": "application/json", "link": link}}
			}
			got := w.ok(site.Flow, `{"steps":[{"endpoint":"`+id+`","paginate":true,"fields":["id"]}]}`)
			got.want(t, "count", "95")
			got.want(t, "items[94]", `{"id":95}`)
			got.want(t, "truncated", "false")
		})
	}
}

func shop(t *testing.T) *world {
	w := newWorld(t, get("/items?offset=0", `{"items":`+rows(0)+`,"total":95}`), get("/items/1", `{"id":1,"name":"","price":1,"apiKey":""}`),
		held("PATCH", "/items/1", `{"name":"a"}`), held("POST", "/bulk", `{"ids":[1]}`))
	w.serve = func(r abi.Request) abi.Answer {
		if id := number(path.Base(r.URL)); id > 0 {
			return jsonAnswer(200, fmt.Sprintf(`{"id":%d,"name":"{{args.team}} %d","price":%d,"apiKey":"MARKER"}`, id, id, id*2))
		}
		return jsonAnswer(200, `{"items":`+rows(param(r, "offset"))+`,"total":95}`)
	}
	return w
}

const (
	listTeam = `{"as":"list","endpoint":"GET /items","paginate":true,"where":{"owner.team":"{{args.team}}","id":{"lt":40}}}`
	readEach = `{"as":"full","forEach":"list","endpoint":"GET /items/{id}","params":{"id":"{{item.id}}"}`
	rename   = `{"forEach":"full","endpoint":"PATCH /items/{id}","params":{"id":"{{item.id}}"},"body":{"name":"old {{item.name}}","n":"{{item.price}}"}}`
)

func TestAFlowReadsEachDetailAndCanBeSaved(t *testing.T) {
	w := shop(t)
	got := w.ok(site.Flow, `{"name":"team","args":{"team":3},"steps":[`+listTeam+","+readEach+`,"fields":["price","item.owner.team","apiKey"]}]}`)
	got.want(t, "items[].price", "[6,26,46,66]")
	got.want(t, "items[0]", `{"price":6,"item":{"owner":{"team":3}},"apiKey":"[redacted]"}`)
	got.want(t, "requests", "9")
	w.fails(site.Flow, `{"name":"team","steps":[{"endpoint":"GET /items","select":"nope"}]}`, fault.InvalidArgs, "items, total")
	w.ok(site.Flow, `{"name":"team","args":{"team":"4"}}`).want(t, "items[].price", "[8,28,48,68]")
	w.fails(site.Flow, `{"name":"team"}`, fault.InvalidArgs, `argument "team"`)
	w.fails(site.Flow, `{"name":"other"}`, fault.InvalidArgs, "saved names: team")
	w.fails(site.Flow, `{"name":"s","steps":[{"endpoint":"GET /items","query":{"password":"hunter22"}}]}`, fault.InvalidArgs, "secret")
	mustHave(t, w.ok(site.Flow, `{"steps":[{"endpoint":"GET /items"}]}`).text, "20 items", "one page of 95")
	w.ok(site.Flow, `{"steps":[{"endpoint":"GET /items","paginate":true,"limit":25}]}`).want(t, "requests", "2")
}

func TestAFlowsWritesAreApprovedAtOnce(t *testing.T) {
	w := shop(t)
	steps := `"args":{"team":3},"steps":[` + listTeam + "," + readEach + "}," + rename + "]"
	w.fails(site.Flow, "{"+steps+"}", fault.ApprovalRequired, "4 requests")
	w.ok(site.Flow, `{"allowWrite":true,`+steps+"}").want(t, "writes.done", `["PATCH /items/3","PATCH /items/13","PATCH /items/23","PATCH /items/33"]`)
	if len(w.questions) != 1 || len(w.approved) != 0 || w.last().Body != `{"name":"old {{args.team}} 33","n":66}` {
		t.Errorf("asked %+v", w.questions)
	}
	w.ok(site.Flow, `{"allowWrite":true,"args":{"team":3},"steps":[`+listTeam+`,{"endpoint":"POST /bulk","body":{"ids":"{{list[].id}}","first":"{{list.id}}"}}]}`)
	mustHave(t, w.last().Body, `{"ids":[3,13,23,33],"first":3}`)

	serve := w.serve
	w.serve = func(r abi.Request) abi.Answer {
		if r.Method == "PATCH" && strings.HasSuffix(r.URL, "/23") {
			return jsonAnswer(409, `{"error":"locked"}`)
		}
		return serve(r)
	}
	w.fails(site.Flow, `{"allowWrite":true,`+steps+"}", fault.ProviderError,
		"locked", "Done (2): PATCH /items/3; PATCH /items/13", "Failed (1): PATCH /items/23", "Not sent (1): PATCH /items/33")
	mustHave(t, w.last().URL, "/items/23")

	w.serve = func(r abi.Request) abi.Answer {
		answer := serve(r)
		if r.Body != "" {
			answer.NowMs = abi.MaxJobMs
		}
		return answer
	}
	w.fails(site.Flow, `{"allowWrite":true,`+steps+"}", fault.Timeout, "Done (1)", "Failed (0)", "Not sent (3)")
}

func TestAFaultyFlowIsRefusedBeforeAnyWrite(t *testing.T) {
	const list, patch = `{"as":"l","endpoint":"GET /items"`, `{"forEach":"l","endpoint":"PATCH /items/{id}","params":{"id":"{{item.id}}"}`
	for steps, want := range map[string]string{
		"":                                                       "1 to 10",
		strings.Repeat(`{},`, 10) + "{}":                         "1 to 10",
		list + `,"foreach":"x"}`:                                 `step 1: "foreach" is not known`,
		list + `,"fields":"id"}`:                                 `"fields" has the wrong type`,
		list + `,"paginate":"yes"}`:                              "paginate is neither",
		list + `,"where":{"id":{"above":1}}}`:                    `"above" is not a comparison`,
		list + `,"query":{"a":"{{item.id}}"}}`:                   "refers to nothing",
		patch + "}":                                              "no earlier step",
		list + "}," + list + "}":                                 "step 2",
		list + "}," + patch + `,"where":{"a":1}}`:                "Put where on the step",
		list + "}," + patch + `,"body":"{{item.nope}}"}`:         "id, owner",
		list + `,"where":{"stat":{"ne":"keep"}}},` + patch + "}": `no item has "stat"`,
		list + "}," + patch + `},{"endpoint":"GET /items"}`:      "only the last step",
	} {
		w := shop(t)
		if w.fails(site.Flow, `{"allowWrite":true,"steps":[`+steps+"]}", fault.InvalidArgs, want); len(w.questions) > 0 {
			t.Errorf("%s: the user was asked", steps)
		}
	}
}

func TestAFlowSaysWhatItLeftOut(t *testing.T) {
	for want, serve := range map[string]func(abi.Request) abi.Answer{
		"repeats the first": func(abi.Request) abi.Answer { return jsonAnswer(200, `{"items":`+rows(0)+"}") },
		"2000 pages": func(r abi.Request) abi.Answer {
			return jsonAnswer(200, fmt.Sprintf(`{"items":[%d]}`, param(r, "offset")))
		},
		"60 minutes": func(abi.Request) abi.Answer {
			return abi.Answer{Status: 200, Body: `{"items":[1]}`, NowMs: abi.MaxJobMs}
		},
		"Only the first": func(abi.Request) abi.Answer {
			return jsonAnswer(200, `{"total":1,"items":[`+strings.Repeat(`"0123456789",`, 5000)+"1]}")
		},
	} {
		w := shop(t)
		w.serve = serve
		got := w.ok(site.Flow, `{"steps":[{"endpoint":"GET /items","paginate":true}]}`)
		got.want(t, "truncated", "true")
		mustHave(t, got.text, want)
	}
	w := shop(t)
	w.answers(`{"items":[1],"next":"https://other.test/items?offset=1"}`)
	w.fails(site.Flow, `{"steps":[{"endpoint":"GET /items","paginate":{"kind":"link","next":"next"}}]}`, fault.RedirectBlocked)
}
