package windows_test

import (
	"net/url"
	"testing"

	"airlock/conformance/lab"
)

// proxySignIn takes the path of a domain's member: Wine answers Windows' own interface from the ticket that kinit got.
func (m *machine) proxySignIn(t *testing.T) {
	realm := lab.NewRealm(t, url.UserPassword("alice", "secret"))
	realm.Kinit(t)
	home := m.newHome(t, lab.Object{"proxy": realm.Proxy.URL, "probeUrl": "https://a.test/"})
	home.Env = append(home.Env, realm.Env...)
	lab.Contains(t, home.Run(t, "doctor").Want(t, 0).Stdout, "Proxy sign-in: Negotiate, as the signed-in Windows user")
}
