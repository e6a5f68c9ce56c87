package proxy_test

import (
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

const probeURL = "https://probe.test/generate_204"

var (
	noCheck   = lab.Object{"checkReachability": false}
	noContent = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
)

type status struct {
	EffectiveProxy, ProcessEnvProxy, Note string
	ProxyReachable                        bool
	Probe                                 probe
}

type probe struct {
	URL    string
	Status int
	OK     bool
}

func TestStatusSaysWhichSourceWinsAndProbesIt(t *testing.T) {
	site := lab.NewSite(t, "probe.test", noContent)
	proxy, dead := lab.Tinyproxy(t, nil), deadProxy(t)
	home := lab.NewHome(t, lab.Object{"proxy": proxy.URL, "probeUrl": probeURL})
	home.Env = []string{"https_proxy=" + dead}

	lab.Contains(t, home.Run(t, "proxy", "--no-check").Want(t, 0).Stdout, proxy.URL, dead)
	lab.Equal(t, "connections", site.Connections(), 0)

	var fromTool, fromCommand status
	home.Serve(t, nil).Call(t, "net_proxy_status", nil).Decode(t, &fromTool)
	home.Run(t, "proxy", "--json").Decode(t, &fromCommand)
	lab.Equal(t, "the command's status", fromCommand, fromTool)
	lab.Contains(t, fromTool.Note, "setting")
	lab.Equal(t, "the status", fromTool, status{
		EffectiveProxy: proxy.URL, ProcessEnvProxy: "http://" + dead, Note: fromTool.Note, ProxyReachable: true,
		Probe: probe{URL: probeURL, Status: 204, OK: true},
	})
	lab.Contains(t, requests(t, proxy), "CONNECT probe.test:443")
}

func TestStatusNamesTheStepThatFailed(t *testing.T) {
	lab.NewSite(t, "probe.test", noContent)
	company := lab.Serve(t, lab.PublicIP(), lab.NewCA(t, "Example Company Root").TLS(t, "company.test"), noContent)
	lab.Resolve(t, "company.test", company.IP)
	silent := lab.Listen(t, lab.PrivateIP(), 3128).Handle(func(net.Conn) { <-t.Context().Done() })
	working := lab.Squid(t, nil).URL
	locked := lab.Tinyproxy(t, url.UserPassword("user", "secret")).HostPort

	for says, settings := range map[string]lab.Object{
		"not listening":        {"proxy": "http://" + deadProxy(t), "probeUrl": probeURL},
		"407":                  {"proxy": "http://" + locked, "probeUrl": probeURL},
		"refused CONNECT":      {"proxy": working, "probeUrl": "http://probe.test/"},
		"DNS":                  {"probeUrl": "https://unknown.test/"},
		"Example Company Root": {"proxy": working, "probeUrl": "https://company.test/"},
		"timed out":            {"proxy": "http://" + silent.Addr().String(), "probeUrl": probeURL, "timeoutMs": 3000},
	} {
		t.Run(says, func(t *testing.T) {
			result := serve(t, settings).Call(t, "net_proxy_status", nil)
			var s status
			result.Decode(t, &s)
			lab.Equal(t, "probe.ok", s.Probe.OK, false)
			lab.Equal(t, "proxyReachable", s.ProxyReachable, says != "not listening" && says != "DNS")
			lab.Contains(t, result.Text, says)
		})
	}
}

func TestDoctor(t *testing.T) {
	lab.NewSite(t, "probe.test", noContent)
	home := lab.NewHome(t, lab.Object{"probeUrl": probeURL, "chromePath": lab.Need(t, "chromium")})
	report := home.Run(t, "doctor").Want(t, 0).Stdout
	lab.Contains(t, strings.ToLower(report), "settings", "guest", "proxy", "dns", "browser", "data")
	if lines := strings.Count(report, "\n"); lines > 24 {
		t.Errorf("the report has %d lines, more than one screen", lines)
	}
	var structured any
	home.Run(t, "doctor", "--json").Decode(t, &structured)

	home.Env = []string{"https_proxy=http://user:marker@" + deadProxy(t), "DSH_WEB_RECON_CHROME=" + home.Path("no-chrome")}
	report = home.Run(t, "doctor").Want(t, 1).Stdout
	lab.Contains(t, report, "not listening", "Start the proxy", "no-chrome")
	lab.Lacks(t, report, "marker")

	// With unreadable settings the probe URL would be the default one, so that name is the lab's too.
	lab.NewSite(t, "www.gstatic.com", noContent)
	lab.Contains(t, lab.NewHome(t, lab.Object{"maxRedirects": 99}).Run(t, "doctor").Want(t, 1).Stdout, "maxRedirects")
}
