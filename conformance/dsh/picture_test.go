//go:build linux

package dsh

import (
	"fmt"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestAPictureReachesOnlyAModelThatTakesImages(t *testing.T) {
	t.Parallel()
	lab.Need(t, "chromium")
	name := hostName(t, "chart")
	lab.NewSite(t, name, lab.Page("text/html", "<h1>Chart</h1>"))
	origin := "http://" + name
	p := installed(t, "headless")
	row, questions := user(t)

	const seeing = "- {id: llm-deepseek, config: {models: [{id: deepseek-v4-flash, inputModalities: [text, image]}, " +
		"{id: deepseek-v4-pro, inputModalities: [text, image]}]}}\n"
	for _, models := range []string{"", seeing} {
		p.patch(t, row+models)
		r := p.headless(t)
		if models == "" {
			id := r.begin(t, call{"web_site_authorize", lab.Object{"origin": origin}})[0]
			receive(t, questions, "a question").answer("allowed-once")
			r.result(t, id)
		}
		result := r.call(t, call{"web_page", lab.Object{"url": origin, "picture": "page"}})
		lab.Contains(t, result, "Picture of the window", ".png")
		lab.Equal(t, "it is told that it takes none", strings.Contains(result, "takes no images"), models == "")
		isSent := strings.Contains(fmt.Sprint(r.request(t).Messages), "data:image/png;base64,")
		lab.Equal(t, "the image is sent", isSent, models == seeing)
		r.finish(t)
	}
}
