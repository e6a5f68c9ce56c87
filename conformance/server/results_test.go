package server_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestResultsFollowTheClientUnlessTheyAreSet(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/plain", strings.Repeat("港口 harbour\n", 10_000)))
	for _, row := range []struct {
		client     string
		settings   lab.Object
		structured bool
		limit      int
	}{
		{"another", nil, true, 140_000},
		{"claude-code", nil, false, 48_000},
		{"codex-mcp-client", nil, false, 10_000},
		{"codex-mcp-client", lab.Object{"results": "both", "maxResultBytes": 30_000}, true, 30_000},
		{"another", lab.Object{"results": "text", "maxResultBytes": 2000}, false, 2000},
	} {
		session := lab.Connect(t, lab.NewHome(t, row.settings).Command(t, "serve"), row.client, nil)
		for _, result := range []lab.Result{
			session.WebFetch(t, "https://a.test"), session.NetFetch(t, "https://a.test", lab.Object{"maxChars": "100000"}),
		} {
			if size := len(result.Text); size > row.limit || size < row.limit/2 || (result.Structured != nil) != row.structured {
				t.Errorf("%+v: %d bytes, structured %t", row, size, result.Structured != nil)
			}
			lab.Contains(t, result.Text, "offset")
			lab.Lacks(t, result.Text, "[CUT")
		}
	}
}

func TestAResultThatDoesNotPageSaysThatItWasCut(t *testing.T) {
	session := lab.NewHome(t, lab.Object{"maxResultBytes": 2000}).Serve(t, lab.Yes)
	for n := range 20 {
		name := fmt.Sprintf("%s.%s.site%d.test", strings.Repeat("a", 60), strings.Repeat("b", 60), n)
		lab.Resolve(t, name, lab.PublicIP())
		session.Call(t, "web_site_authorize", lab.Object{"origin": "https://" + name}).OK(t)
	}
	listed := session.Call(t, "web_site_list", nil).OK(t).Text
	lab.Contains(t, listed, "[CUT: ", "maxResultBytes")
	lab.Equal(t, "within the limit", len(listed) <= 2000, true)
}
