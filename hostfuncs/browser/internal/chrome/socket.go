package chrome

import (
	"net/http"
	"strings"

	"airlock/hostfuncs/browser/internal/relay"
	"airlock/shared/effect"
)

// pausedOnSocket puts a WebSocket's handshake or message to Watch. Chrome pauses neither, so the relay does.
func (c *Chrome) pausedOnSocket(site string, m *relay.Message) {
	if site != c.currentSite() { // all of that site is frozen, so this socket may be another's that connected late
		m.Drop()
		return
	}
	p := &Paused{chrome: c, Site: site, message: m, Kind: "WebSocket", Response: map[string]string{}}
	p.Method, p.URL, p.Headers = effect.MethodSocket, m.URL, map[string]string{}
	if m.Header != nil {
		p.Method = http.MethodGet
	}
	for name, values := range m.Header {
		p.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	p.SetBody(m.Data, !m.TooLong)
	c.options.Watch(p)
}

func (p *Paused) releaseOnSocket(answered func(Response)) {
	response := *p
	p.message.Send(func(status int) {
		response.Status = status
		if answered != nil {
			answered(Response{&response})
		}
	})
}
