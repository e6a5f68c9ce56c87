package apps_test

import (
	"net/http"
	"strings"
	"testing"

	"airlock/conformance/recon/rig"
)

const adminAPI = "POST /admin-api"

var vendure = app{
	name: "vendure", heavy: true, start: startVendure, page: "/admin/", title: "Vendure",
	signIn: signInForm{toUser: "\t", signedIn: func(r rig.Request) bool { return strings.Contains(r.Body, "GetLatestOrders") }},
	read:   adminAPI + " GetActiveAdministrator", readHolds: user,
	use: useVendure,
}

func startVendure(t *testing.T) *server {
	cmd := nodeApp(t, 3000, func(string) []string { return []string{testdata(t, "vendure.js")} })
	cmd.Env = append(cmd.Env, "VENDURE_DISABLE_TELEMETRY=true")
	cmd.Dir = t.TempDir()
	return serve(t, 3000, cmd)
}

// seedFacets makes the records, and learns their list and their detail from the app's own pages.
func seedFacets(t *testing.T, v *visit) {
	token := v.ask(t, adminAPI, nil, object{
		"query":     `mutation($user: String!, $password: String!) { login(username: $user, password: $password) { __typename } }`,
		"variables": object{"user": user, "password": password},
	}, nil).Get("Vendure-Auth-Token")
	for i := 1; i <= recordCount; i++ {
		var answer struct{ Errors []any }
		v.ask(t, adminAPI, http.Header{"Authorization": {"Bearer " + token}}, object{
			"query": `mutation($name: String!) {
				createFacet(input: {code: $name, isPrivate: false, translations: [{languageCode: en, name: $name}]}) { id } }`,
			"variables": object{"name": recordName(i)},
		}, &answer)
		if len(answer.Errors) > 0 {
			t.Fatal(answer.Errors)
		}
	}
	v.agent.Recon(t, v.origin+"/admin/catalog/facets").Has(t, adminAPI+" GetFacetList")
	v.agent.Recon(t, v.origin+"/admin/catalog/facets/1", object{"interact": []object{
		{"action": "type", "selector": "#name", "value": "renamed"},
		{"action": "click", "role": "button", "name": "Update"},
	}}).Has(t, adminAPI+" GetFacetDetail", adminAPI+" UpdateFacet")
}

var facetDetails = []object{
	{"as": "list", "endpoint": adminAPI + " GetFacetList", "paginate": true},
	{"forEach": "list", "endpoint": adminAPI + " GetFacetDetail", "body": object{"id": "{{item.id}}"}, "select": "data.facet", "fields": []string{"name", "code"}},
}

func useVendure(t *testing.T, v *visit) {
	seedFacets(t, v)
	checkRecords(t, v.agent.Flow(t, v.origin, facetDetails))
	if pages := strings.Count(rig.JSON(t, v.Requests()), "query GetFacetList"); pages < 5 {
		t.Errorf("the list was read in %d pages", pages)
	}

	v.write(t, "new-code", adminAPI+" UpdateFacet", object{"body": object{"input": object{"id": "2", "code": "new-code"}}})
	v.agent.Replay(t, v.origin, adminAPI+" GetFacetDetail", object{"body": object{"id": "2"}}).Holds(t, "new-code")
}
