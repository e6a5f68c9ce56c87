package effect_test

import (
	"testing"

	"airlock/shared/effect"
	"airlock/shared/weburl"
)

func TestWordsOfChange(t *testing.T) {
	for text, want := range map[string]bool{
		"Cancel": true, "Disable": true, "Eintrag löschen": true, "×": true, "删除": true, "Empty Trash": true,
		"btn-delete": true, "deleteUser": true, "Log out": true, "Удалить запись": true, "Delete Permanently": true,
		"Trash (3)": false, "Delete (3)": true, "Toggle sorting": false, "Reset password": true, "Edit": false, "Add New": false, "Deleted items": false, "已删除": false, "View trash": false, "": false,
		"How do I delete a whole project": false, "getDeleteCount": false, "Settings": false, "2 × 4": false,
	} {
		if effect.NamesChange(text) != want {
			t.Errorf("NamesChange(%q) is %v", text, !want)
		}
	}
	for address, want := range map[string]bool{
		"/vm/1/restart": true, "/list?action=delete&id=1": true, "/page?do=revert": true, "/a?remove=7": true,
		"/api/purge?all=1": true, "/index.php?route=/table/drop": true, "/logout.php": true, "/%E5%88%A0%E9%99%A4": true,
		"/tickets/7": false, "/search?q=delete": false, "/edit.php?post_status=trash": false, "/list?start=20": false,
		"/wiki/Delete_old_backups": false, "/img/delete.png": false, "/a/1/change/": false, "/i?set_filter=1": false,
	} {
		u, err := weburl.Parse("https://app.test" + address)
		if err != nil || effect.URLNamesChange(u) != want {
			t.Errorf("URLNamesChange(%s) is %v; %v", address, !want, err)
		}
	}
}
