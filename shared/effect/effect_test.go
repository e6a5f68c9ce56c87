package effect_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

const (
	site     = "https://a.test"
	asJSON   = "content-type: application/json"
	asForm   = "content-type: application/x-www-form-urlencoded; charset=UTF-8"
	query    = `{"query":"query GetOrders { orders { id } }"}`
	mutation = `{"query":"mutation Save { save }","operationName":"Save","variables":{}}`
)

// request takes a line such as "POST /path", one header, and a body.
func request(line, header, body string) effect.Request {
	method, target, _ := strings.Cut(line, " ")
	if strings.HasPrefix(target, "/") {
		target = site + target
	}
	u, err := weburl.Parse(target)
	if err != nil {
		panic(err)
	}
	name, value, _ := strings.Cut(header, ": ")
	return effect.Request{Method: method, URL: u, Headers: map[string]string{name: value}, Body: body}
}

// learned is what the host knows once the page has sent a query and a mutation.
func learned(allowed ...string) effect.Rules {
	return effect.Rules{Allowed: allowed}.
		Learn(request("POST /graphql?lang=en&queryId=1", asJSON, query)).
		Learn(request("POST /graphql", asJSON, mutation))
}

func TestClassify(t *testing.T) {
	for _, row := range []struct {
		line, header, body string
		want               effect.Effect
	}{
		{"GET /items?method=list&query=red+shoes", "", "", effect.SafeMethod},
		{"HEAD /items", "", "", effect.SafeMethod},
		{"GET /graphql?query={a}", "", "", effect.SafeMethod},
		{"POST /search", asJSON, `{"q":"a"}`, effect.UnsafeMethod},
		{"DELETE /items/1", "", "", effect.UnsafeMethod},
		{"OPTIONS /items", "", "", effect.UnsafeMethod},
		{"get /items", "", "", effect.UnsafeMethod},

		{"GET /items/1", "x-http-method-override: DELETE", "", effect.MethodOverride},
		{"GET /items/1", "X-HTTP-Method: DELETE", "", effect.MethodOverride},
		{"GET /items/1?_method=DELETE", "", "", effect.MethodOverride},
		{"GET /items/1?a=%zz;%5FMETHOD=DELETE", "", "", effect.MethodOverride},
		{"GET /items/1?.method=DELETE", "", "", effect.MethodOverride},
		{"GET /items/1?_method[]=DELETE", "", "", effect.MethodOverride},
		{"POST /items/1", asForm, "a=1&_method=put", effect.MethodOverride},
		{"POST /items/1", asJSON, `{"_method":["put"]}`, effect.MethodOverride},

		{"GET /any?query=mutation{a}", "", "", effect.GraphQLMutation},
		{"GET /any?query=mutation%7Ba(b:%22;%zz%22)%7D", "", "", effect.GraphQLMutation},
		{"POST /graphql", asJSON, query, effect.GraphQLQuery},
		{"POST /graphql?lang=de", asJSON + "; charset=UTF-8", `{"query":"{a}","variables":null,"operationName":null}`, effect.GraphQLQuery},
		{"POST /graphql", asJSON, `{"query":"# mutation\n{ mutation(a: \"} mutation {\") ...F } fragment F on Q { b }"}`, effect.GraphQLQuery},
		{"POST /graphql", asJSON, mutation, effect.GraphQLMutation},
		{"POST /graphql", asJSON, `{"query":"query A {a} mutation B {b}","operationName":"A"}`, effect.GraphQLMutation},
		{"POST /graphql", asJSON, `{"query":"{a} #\r mutation {b}"}`, effect.GraphQLMutation},
		{"POST /graphql", asJSON, `{"query":"subscription {a}"}`, effect.GraphQLMutation},

		// A write dressed as a query.
		{"POST /items/delete", asJSON, query, effect.UnsafeMethod},
		{"POST https://b.test/graphql", asJSON, query, effect.UnsafeMethod},
		{"PUT /graphql", asJSON, query, effect.UnsafeMethod},
		{"POST /graphql?query=mutation{a}", asJSON, query, effect.UnsafeMethod},
		{"POST /graphql?queryId=2", asJSON, query, effect.UnsafeMethod},
		{"POST /graphql?unseen=1", asJSON, query, effect.UnsafeMethod},
		{"POST /graphql", asForm, query, effect.UnsafeMethod},
		{"POST /graphql", asJSON + "; charset=utf-7", query, effect.UnsafeMethod},
		{"POST /graphql", asJSON + "; a=b, application/x-www-form-urlencoded", query, effect.UnsafeMethod},
		{"POST /graphql", asJSON, `{"query":"mutation {a}","query":"{a}"}`, effect.UnsafeMethod},
		{"POST /graphql", asJSON, `{"query":"{a}","Query":"mutation {a}"}`, effect.UnsafeMethod},
		{"POST /graphql", asJSON, `{"query":"{a}","extensions":{"persistedQuery":{}}}`, effect.UnsafeMethod},
		{"POST /graphql", asJSON, query + mutation, effect.UnsafeMethod},
		{"POST /graphql", asJSON, "[" + query + "," + mutation + "]", effect.UnsafeMethod},
		{"POST /graphql", asJSON, `{"query":"` + strings.Repeat("{a", 100_000) + `"}`, effect.UnsafeMethod},
	} {
		got := learned().Classify(request(row.line, row.header, row.body))
		// Which write it is does not matter for one that is dressed as a query.
		if got != row.want && row.want != effect.UnsafeMethod || got.IsRead() != (row.want == effect.SafeMethod || row.want == effect.GraphQLQuery) {
			t.Errorf("%s, %q, %.80s: %s, want %s", row.line, row.header, row.body, got, row.want)
		}
	}
}

func TestADocumentIsAReadOnlyIfEveryOperationIsAQuery(t *testing.T) {
	rules := learned()
	between := rapid.SampledFrom([]string{"", " ", ",", "\n", "\uFEFF", "# mutation {\n", "#\r"})
	selection := rapid.SampledFrom([]string{"{a}", "{mutation{a}}", `{a(b:"} mutation {")}`, `{a(b:"""\""" } query {""")}`})
	testkit.Check(t, func(t *rapid.T) {
		var document string
		onlyQueries := true
		for i, kind := range rapid.SliceOfN(rapid.SampledFrom([]string{"query", "query", "mutation", "subscription"}), 1, 4).Draw(t, "kinds") {
			document += fmt.Sprintf("%s%s Op%d%s", between.Draw(t, "between"), kind, i, selection.Draw(t, "selection"))
			onlyQueries = onlyQueries && kind == "query"
		}
		body, err := json.Marshal(map[string]string{"query": document})
		if got := rules.Classify(request("POST /graphql", asJSON, string(body))); err != nil || got.IsRead() != onlyQueries {
			t.Fatalf("%q is %s, %v", document, got, err)
		}
	})
}

func TestOperation(t *testing.T) {
	for _, row := range []struct{ line, header, body, want string }{
		{"GET /items?page=2", "", "", ""},
		{"POST /graphql", asJSON, query, "GetOrders"},
		{"POST /graphql", asJSON, `{"query":"{ me { id } }"}`, "me"},
		{"POST /graphql", asJSON, "[" + mutation + "," + query + "]", "GetOrders+Save"},
		{"GET /w/api.php?action=parse", "", "", "parse"},
		{"POST /admin-ajax.php", asForm, "action=heartbeat&a=1", "heartbeat"},
		{"POST /transmission/rpc", asForm, `{"method":"torrent-get","fields":[]}`, "torrent-get"},
		{"POST /", asJSON, `[{"jsonrpc":"2.0","method":"b.get"},{"method":"a.get","id":2}]`, "a.get+b.get"},
		{"POST /api", asJSON, `{"cmd":12}`, "12"},
		{"POST /index.php?route=/table/export", asForm, "db=a", "/table/export"},
		{"POST /index.php?rest_route=%2Fwp%2Fv2%2Fposts%2F7", asJSON, "{}", "/wp/v2/posts/_"},
		{"POST /index.php?bus_route=north", asForm, "stop=1", ""},
		{"POST /index.php", asForm, "route=/user/12/drop", "/user/_/drop"},
		{"GET /doku.php?id=start&do=revisions&page=2", "", "", "revisions"},
		{"POST /todos", asForm, "task=Buy+milk", ""},
		{"WS /live", "", `{"type":"rows","page":2}`, "rows"},
		{"WS /socket.io/?EIO=4", "", `42["rename",{"id":1}]`, "rename"},
		{"POST /payments", asJSON, `{"method":"card","amount":5}`, ""},
		{"POST /tags", asJSON, `["a",{"name":"b"}]`, ""},
		{"POST /notes", "content-type: text/plain", "[draft] hello", ""},
		{"POST /rpc", asJSON, `{"method":"a","method":"b"}`, effect.Unclear},
		{"POST /rpc", asJSON, `{"method":["a"]}`, effect.Unclear},
		{"POST /rpc?action[]=a", "", "", effect.Unclear},
		{"GET /rpc?action=a%20b", "", "", effect.Unclear},
	} {
		if got := request(row.line, row.header, row.body).Operation(); got != row.want {
			t.Errorf("%s, %s: %q, want %q", row.line, row.body, got, row.want)
		}
	}
}

func TestStanding(t *testing.T) {
	rules := learned("POST /search", "PUT /items/{id}.json", "POST https://api.test/find", "POST /call get", "POST /graphql Save", "nonsense")
	for _, row := range []struct {
		line, header, body string
		want               bool
	}{
		{"POST /search?page=2", asJSON, `{"q":"a","method":"fuzzy"}`, true},
		{"POST https://api.test/find", "content-type: application/json; odata=verbose", "{}", true},
		{"PUT /items/42.json", "", "", true},
		{"POST /call", asJSON, `{"method":"get","arguments":{"method":"other"}}`, true},
		{"POST /call?method=get", asForm, "a=b+c&d%5B%5D=1", true},
		{"POST /graphql", asJSON, mutation, true},

		{"PUT /search", "", "", false},
		{"POST /search/all", "", "", false},
		{"POST https://api.test/search", "", "", false},
		{"POST /search?action=purge", "", "", false},
		{"POST /search", asForm, "_method=DELETE", false},
		{"POST /search", "content-type: multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=_method\r\n\r\nDELETE\r\n--b--", false},
		{"POST /search", asJSON, mutation, false},
		{"PUT /items/a%2F..%2Fadmin.json", "", "", false},
		{"PUT /items/a%252Fb.json", "", "", false},
		{"PUT /items/...json", "", "", false},
		{"PUT /items/42.xml", "", "", false},
		{"POST /call", asJSON, `{"method":"remove"}`, false},
		{"POST /call", asJSON, `{"method":"get","METHOD":"remove"}`, false},
		{"POST /call?method=get", asJSON, `{"method":"remove","padding":1}`, false},
		{"POST /call?method=get", asJSON, `[{"method":"remove"}]`, false},
		{"POST /call?method=get", asJSON, "\uFEFF" + `{"method":"remove"}`, false},
		{"POST /call?method=get", asForm, `/**/{"method":"remove"}`, false},
		{"POST /call?method=get", "content-type: text/xml", "<methodName>remove</methodName>", false},
		{"POST /graphql", asJSON, `{"query":"mutation Save { deleteEverything }"}`, false},
		{"POST /graphql?op=Save", asForm, "query=mutation%7BdeleteEverything%7D", false},
		{"POST /graphql?op=Save", asJSON, `{"quer\u0079":"mutation { deleteEverything }"}`, false},
	} {
		if got := rules.Standing(site, request(row.line, row.header, row.body)); got != row.want {
			t.Errorf("%s, %s: %t", row.line, row.body, got)
		}
	}
}

func TestLearnIsBoundedAndLeavesItsReceiverAlone(t *testing.T) {
	before := learned()
	rules := before.Learn(request("POST /search", asJSON, `{"query":"red shoes"}`))
	if len(rules.GraphQL) != 1 {
		t.Errorf("a search was taken for GraphQL: %+v", rules)
	}
	for i := range 600 {
		body := fmt.Sprintf(`{"query":"mutation M%d {a}"}`, i)
		rules = rules.Learn(request(fmt.Sprintf("POST /graphql?%d", i), asJSON, body)).Learn(request(fmt.Sprintf("POST /%d", i), asJSON, body))
	}
	if first := rules.GraphQL[0]; len(rules.GraphQL) != 50 || len(first.QueryKeys) != 20 || len(first.Mutations) != 500 {
		t.Errorf("%d URLs, %d keys, %d mutations", len(rules.GraphQL), len(first.QueryKeys), len(first.Mutations))
	}
	if fmt.Sprint(before) != fmt.Sprint(learned()) {
		t.Errorf("the original became %+v", before)
	}
}

func TestParseID(t *testing.T) {
	for text, want := range map[string]string{
		"get  /api/items/{id}":             "GET /api/items/{id}",
		"POST /graphql GetOrders":          "POST /graphql GetOrders",
		"GET HTTPS://A.test:443/x":         "GET /x",
		"GET https://api.test:8443":        "GET https://api.test:8443/",
		"GET /proxy/https://b.test/x":      "GET /proxy/https://b.test/x",
		"/api/items":                       "",
		"GET api/items":                    "",
		"GET /items?page=1":                "",
		"TRACE /":                          "",
		"GET ftp://a.test/":                "",
		"POST /rpc " + effect.Unclear:      "",
		"POST /graphql GetOrders and more": "",
	} {
		id, err := effect.ParseID(site, text)
		if (err != nil) != (want == "") || err == nil && id.Text(site) != want {
			t.Errorf("%q gives %+v, %v; want %q", text, id, err, want)
		}
	}
}
