package effect_test

import (
	"testing"

	"airlock/shared/effect"
)

const asPage = "accept: text/html,*/*"

func TestEvidenceOfChange(t *testing.T) {
	rules := effect.Rules{Reads: []string{
		"POST " + site + "/rpc *.search", "POST " + site + "/rpc *.get*", "POST " + site + "/rpc *.on_change",
		"POST " + site + "/rpc item.delete", "POST " + site + "/index.php /export", "POST " + site + "/index.php /sql",
		"GET " + site + "/report", "GET " + site + "/items/{id}/delete", "WS " + site + "/live rows", "WS " + site + "/bytes",
	}}
	type cause = effect.Cause
	rpc := func(method string) string { return `{"method":"` + method + `","params":[]}` }
	for _, row := range []struct {
		line, header, body string
		cause              cause
		want               effect.Effect
	}{
		{"GET /list?action=delete&id=1", asPage, "", cause{}, effect.NamedChange},
		{"GET /list?delete_all=Empty+Trash", asPage, "", cause{}, effect.NamedChange},
		{"GET /vm/1/start", asPage, "", cause{}, effect.NamedChange},
		{"GET /api/update?id=1&name=b", "", "", cause{}, effect.NamedChange},
		{"GET /index.php?route=/sql&sql_query=DROP+TABLE+a", asPage, "", cause{}, effect.NamedChange},
		{"GET /index.php?route=/sql&sql_query=SELECT+*+FROM+a", asPage, "", cause{}, effect.SafeMethod},
		{"GET /post/update?id=1", asPage, "", cause{}, effect.SafeMethod},
		{"GET /a.php?route=/sql/get-default-fk-check-value", "", "", cause{Control: "Drop", FormToken: true}, effect.SafeMethod},
		{"GET /a.php?action=get_new_value", "", "", cause{FormToken: true}, effect.CarriesToken},
		{"GET /a.php?action=get_value&do=x", "", "", cause{FormToken: true}, effect.CarriesToken},
		{"GET /a.php?action=show&id=7", "", "", cause{FormToken: true}, effect.CarriesToken},
		{"GET /a.php?action=get_value", "", "", cause{AfterBox: true}, effect.AfterBox},
		{"GET /table/create?db=a&_nocache=1767189600123", "", "", cause{Control: "New", FetchesLink: true}, effect.SafeMethod},
		{"GET /table/create?db=a", "", "", cause{Control: "Create", FetchesLink: true}, effect.NamedChange},
		{"GET /cart/add?item=7", "", "", cause{Control: "Buy", FetchesLink: true}, effect.NamedChange},
		{"GET /posts/delete/read-me-first", asPage, "", cause{}, effect.NamedChange},
		{"GET /delete/list?id=7", asPage, "", cause{}, effect.NamedChange},
		{"GET /Delete_Item.aspx?id=7", asPage, "", cause{}, effect.NamedChange},
		{"GET /Delete_all.aspx", asPage, "", cause{}, effect.NamedChange},
		{"GET /Admin/Delete_user/7", asPage, "", cause{}, effect.NamedChange},
		{"GET /Users/7/Delete_user", asPage, "", cause{}, effect.NamedChange},
		{"GET /Admin/Delete_user?name=bob", asPage, "", cause{}, effect.NamedChange},
		{"GET /Invoices/Mark-As-Paid/7", asPage, "", cause{}, effect.NamedChange},
		{"GET /index.php?r=user/Deactivate_account&id=7", asPage, "", cause{}, effect.NamedChange},
		{"GET /tools.php?t=cc", asPage, "", cause{Control: "Clear cache"}, effect.ControlActs},
		{"GET /rows?f=", asPage, "", cause{Control: "Clear all filters"}, effect.SafeMethod},
		{"GET /a.php?action=get-next-ticket", "", "", cause{FormToken: true}, effect.CarriesToken},
		{"GET /a.php?action=get_share_link&id=7", "", "", cause{FormToken: true}, effect.CarriesToken},
		{"GET /wiki/Delete_key", asPage, "", cause{}, effect.SafeMethod},
		{"GET /manual/Backup-and-restore/", asPage, "", cause{}, effect.SafeMethod},
		{"GET /vm/Restart-VM", asPage, "", cause{}, effect.NamedChange},
		{"GET /rows/context_menu?ids[]=7", "", "", cause{Control: "Actions", FormToken: true}, effect.SafeMethod},
		{"GET /rows/context_menu?ids[]=7", "", "", cause{Control: "Delete", FormToken: true}, effect.ControlActs},
		{"GET /rows/context_menu?ids[]=7&do=x", "", "", cause{FormToken: true}, effect.CarriesToken},
		{"GET /lunch_menu?off=7", "", "", cause{FormToken: true}, effect.CarriesToken},
		{"GET /trash/list", asPage, "", cause{}, effect.SafeMethod},
		{"GET /trash", asPage, "", cause{}, effect.SafeMethod},
		{"GET /mark/notes/issues/3", asPage, "", cause{}, effect.SafeMethod},
		{"GET /x/7", "", "", cause{AfterBox: true}, effect.AfterBox},
		{"GET /list?a=d&id=7", "", "", cause{Control: "Löschen"}, effect.ControlActs},
		{"GET /items/list", "", "", cause{Control: "Delete"}, effect.SafeMethod},
		{"GET /x?q=a", asPage, "", cause{Control: "Submit"}, effect.SafeMethod},
		{"GET /x/7", asPage, "", cause{Control: "Edit"}, effect.SafeMethod},
		{"GET /x?id=7&n=b", asPage, "", cause{Control: "Update", Submits: true}, effect.ControlActs},
		{"GET /x/7", asPage, "", cause{Control: "Delete this customer and all orders"}, effect.ControlActs},
		{"GET /users/?o=-1", asPage, "", cause{Control: "Toggle sorting"}, effect.SafeMethod},
		{"GET /cart?item=7&qty=5", "", "", cause{RecordField: true}, effect.ControlActs},
		{"GET /rows?page=2", "", "", cause{RecordField: true}, effect.SafeMethod},
		{"GET /x?n=1", asPage, "", cause{FormToken: true}, effect.CarriesToken},
		{"GET /x/7", asPage, "", cause{WasWrite: true}, effect.KnownWrite},

		{"POST /boot", asJSON, "{}", cause{}, effect.UnsafeMethod},
		{"POST /notes/autosave", asJSON, "{}", cause{}, effect.NamedChange},
		{"POST /api", asJSON, rpc("model.party.party.address.write"), cause{}, effect.NamedChange},
		{"POST /api", asJSON, rpc("model.ir.trigger.search"), cause{}, effect.UnsafeMethod},
		{"POST /graphql", asJSON, mutation, cause{}, effect.GraphQLMutation},
		{"POST /next", asForm, "a=1", cause{SelfSubmitted: true}, effect.SelfSubmitted},
		{"POST /acs", asForm, "SAMLResponse=1", cause{SelfSubmitted: true}, effect.SessionRenewal},
		{"POST /auth/refresh", asJSON, "{}", cause{}, effect.SessionRenewal},
		{"POST /graphql", asJSON, `{"query":"mutation { refreshToken }"}`, cause{}, effect.SessionRenewal},
		{"POST /api/token/create", asJSON, "{}", cause{}, effect.NamedChange},

		// A read grant never covers evidence of change, other than what the user saw in its id.
		{"POST /rpc", asJSON, rpc("party.search"), cause{Control: "Save"}, effect.DeclaredRead},
		{"POST /rpc", asJSON, rpc("party.on_change"), cause{}, effect.DeclaredRead},
		{"POST /rpc", asJSON, rpc("party.get_or_create"), cause{}, effect.NamedChange},
		{"POST /rpc", asJSON, rpc("item.delete.search"), cause{}, effect.NamedChange},
		{"POST /rpc", asJSON, rpc("item.delete"), cause{}, effect.NamedChange},
		{"POST /rpc", asJSON, "[" + rpc("a.search") + "," + rpc("a.touch") + "]", cause{}, effect.UnsafeMethod},
		{"POST /index.php?route=/export", asForm, "db=a", cause{}, effect.DeclaredRead},
		{"POST /index.php?route=/export", asForm, "db=a", cause{AfterBox: true}, effect.AfterBox},
		{"POST /index.php?route=/export", asForm, "db=a&route=/other", cause{}, effect.UnsafeMethod},
		{"POST /index.php?route=/other", asForm, "db=a", cause{}, effect.UnsafeMethod},
		{"POST /index.php?route=/sql", asForm, "sql_query=SELECT+1%3B+delete+from+a", cause{}, effect.NamedChange},
		{"POST /index.php?route=/export", asJSON, `{"mode":"del"}`, cause{}, effect.NamedChange},
		{"GET /report?n=1", asPage, "", cause{FormToken: true}, effect.DeclaredRead},
		{"GET /report?remove=1", asPage, "", cause{}, effect.NamedChange},
		{"GET /items/7/delete", asPage, "", cause{}, effect.DeclaredRead},

		{"WS /live", "", `{"type":"rows"}`, cause{}, effect.DeclaredRead},
		{"WS /live", "", `{"op":"delete"}`, cause{Routine: true}, effect.NamedChange},
		{"WS /live", "", `{"op":"tick"}`, cause{Routine: true}, effect.Routine},
		{"WS /live", "", `{"op":"tick"}`, cause{}, effect.UnsafeMethod},
		{"WS /live", "", "ping", cause{}, effect.Routine},
		{"WS /live", "", `{"type":"subscribe","payload":{"query":"mutation { a }"}}`, cause{}, effect.GraphQLMutation},
		{"WS /bytes", "", "", cause{}, effect.UnsafeMethod},
	} {
		r := request(row.line, row.header, row.body)
		r.Cause = row.cause
		if got := rules.Classify(r); got != row.want {
			t.Errorf("%s %s, %+v: %s, want %s", row.line, row.body, row.cause, got, row.want)
		}
	}
}

func TestAnswersThatWritesGet(t *testing.T) {
	for _, row := range []struct {
		line           string
		status         int
		location, body string
		want           bool
	}{
		{"GET /x/7", 302, "/list?done=1", "", true},
		{"GET /x?id=7", 200, "", `{"success": true}`, true},
		{"GET /x/7", 204, "", "", true},
		{"GET /x/7", 302, "/login", "", false},
		{"GET /home", 302, "/list", "", false},
		{"GET /x/7", 200, "", `{"id":7}`, false},
		{"GET /x/7/exists", 200, "", `{"success":true}`, false},
	} {
		if request(row.line, "referer: "+site+"/list", "").AnsweredAsWrite(row.status, row.location, row.body) != row.want {
			t.Errorf("%+v", row)
		}
	}
}

func TestNoPatternStandsForEverything(t *testing.T) {
	if _, err := effect.ParseID(site, "POST /rpc *.*"); err == nil {
		t.Error("it is an id")
	}
	if (effect.Rules{Allowed: []string{"POST /rpc *.save"}}).Standing(site, request("POST /rpc", asJSON, `{"method":"a.save"}`)) {
		t.Error("a pattern is a standing approval")
	}
}
