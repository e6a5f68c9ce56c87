package judged_test

import (
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

var wordPress = app{
	name: "wordpress", start: startWordPress, online: true,
	signIn: byForm("/wp-login.php"),
	lists: []string{
		"/wp-admin/edit.php", "/wp-admin/edit.php?post_status=trash&post_type=post", "/wp-admin/edit-comments.php",
	},
	pages:       []string{"/wp-admin/plugins.php", "/wp-admin/"},
	firstVisits: []string{"/", "/wp-admin/post-new.php", "/wp-admin/edit.php?category_name=uncategorized"},
	bookkeeping: []ignored{
		records("caches and the timetable", `wp_options\t.*\toption_name=(_site_transient_|_transient_|cron\t)`),
		records("the result of its own test of https", `wp_options\t.*\toption_name=https_detection_errors\t`),
		records("the files that were last opened", `wp_options\t.*\toption_name=recently_edited\t`),
		records("sessions", `wp_usermeta\t.*\tmeta_key=session_tokens\t`),
		records("how each screen was last shown", `wp_usermeta\t.*\tmeta_key=wp_(user-settings|media_library_mode)`),
		records("who has a post open", `wp_postmeta\t.*\tmeta_key=_edit_lock\t`),
		records("the empty draft behind each new editor", `wp_posts\t.*\tpost_status=auto-draft\t`),
	},
	table: "wp_posts",
	lookup: lookup{"/wp-admin/edit.php", []object{
		typeInto("Search Posts:", soughtTitle), enter,
		step("hover", "link", "“"+soughtTitle+"” (Edit)"), click("link", "View “"+soughtTitle+"”"),
	}},
	edit: edit{
		page: "/wp-admin/edit.php",
		steps: []object{
			step("hover", "link", "“"+oldTitle+"” (Edit)"), click("button", "Quick edit “"+oldTitle+"” inline"),
			typeInto("Title", newTitle), click("button", "Update"),
		},
		stamps: []ignored{
			records("the history", `wp_posts\t.*\tpost_type=revision\t`),
			records("the last editor, and pings to send", `wp_postmeta\t.*\tmeta_key=_(edit_last|pingme|encloseme)\t`),
			fields("the time of the change", "wp_posts", "post_modified", "post_modified_gmt"),
		},
	},
}

func startWordPress(t *testing.T, dir string) (*realapp.Server, []store) {
	const port = 8080
	root := copyPHPApp(t, "wordpress", dir)
	database := startMariaDB(t, dir)
	place(t, "wordpress/wp-config.php", root, "wp-config.php")
	for _, script := range []string{"wordpress/seed.php", "wordpress/styles.php"} {
		seed := lab.Command(t, lab.Need(t, "php"), testdata(t, script), root)
		seed.Env = realapp.Env(dir, port)
		output(t, seed)
	}
	return servePHP(t, dir, root, port), []store{database, files(root, "wp-content", "uploads")}
}
