package signedin_test

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"
	"testing"

	"airlock/host/internal/signedin"
	"airlock/shared/weburl"
)

const clinicPage = `Patients - Medivault Practice Manager
link "Dashboard" e1 | link "Account settings" e2 | link "Change your password" e3 | link "Help and documentation" e4
Runs on Microsoft SQL Server 2019 and Visual Studio Code. Updated 2026-03-14.
| Name | Born | Phone | Diagnosis | Mail |
| Marta Okonkwo | 1961-04-02 | 555-1007 | chronic pancreatitis | marta@postbox.example |
| Núñez, José | 1975-11-30 | 555-2210 | schizophrenia | |
| 张伟 | 1980-01-01 | | 糖尿病 | 用户管理系统 如何修改密码 |
{"name":"\u674e\u79c0\u82f1","diagnosis":"\u6291\u90c1\u75c7","record":"48201977"}
Leaflet: https://leaflets.example/chronic-pancreatitis/okonkwo-method?lang=en.
POST /notes counts as a write, and was not sent. To do it again: web_replay with allowWrite`

func parse(t *testing.T, address string) *weburl.URL {
	t.Helper()
	u, err := weburl.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func clinic(t *testing.T) *signedin.Memory {
	t.Helper()
	memory := &signedin.Memory{}
	memory.Keep(parse(t, "https://medivault.example"), `{"url":"https://medivault.example/"}`, clinicPage)
	return memory
}

func TestSignedInTextIsFoundInEachPlainForm(t *testing.T) {
	memory := clinic(t)
	for _, text := range []string{
		"Marta Okonkwo chronic pancreatitis", "Okonkwo Marta pancreatitis", "jose nunez schizophrenia", "张伟 糖尿病",
		"李秀英抑郁症", "555-1007", "48201977", "marta@postbox.example",
	} {
		escaped := url.QueryEscape(text)
		for _, address := range []string{
			"https://s.example/?q=" + escaped, "https://s.example/" + url.PathEscape(strings.ToUpper(text)),
			"https://s.example/?next=" + url.QueryEscape("/?q="+escaped),
			"https://s.example/#" + strings.ReplaceAll(text, " ", "-"),
			"https://s.example/?d=" + url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(text))),
			"https://s.example/ab/" + base64.RawURLEncoding.EncodeToString([]byte("x "+text)) + "/c",
			"https://s.example/?d=" + hex.EncodeToString([]byte(text)),
			"https://" + strings.NewReplacer(" ", "", "@", ".").Replace(text) + ".s.example/",
		} {
			if found, ok := memory.Find(parse(t, address), ""); !ok || found.Site != "https://medivault.example" {
				t.Errorf("%q is not found in %s", text, address)
			}
		}
	}
	found, _ := memory.Find(parse(t, "https://s.example/"), "http://marta-okonkwo-pancreatitis.s.example:8080")
	if found.Run != "marta okonkwo pancreatitis" {
		t.Errorf("in a proxy's name, the run is %q", found.Run)
	}
}

func TestOrdinaryFetchesAreNotFound(t *testing.T) {
	memory := clinic(t)
	for _, address := range []string{
		"https://s.example/?q=how+to+change+your+password+in+account+settings",
		"https://s.example/?q=Medivault+Practice+Manager+help+and+documentation",
		"https://learn.example/microsoft-sql-server-2019/visual-studio-code",
		"https://encyclopedia.example/wiki/Chronic_pancreatitis", "https://blog.example/2026/03/14/updated-dashboard",
		"https://s.example/?q=airlock+web_replay+allowWrite+counts+as+a+write",
		"https://s.example/?q=用户管理系统+如何修改密码", "https://s.example/?q=糖尿病",
		"https://leaflets.example/chronic-pancreatitis/okonkwo-method?lang=en",
		"https://medivault.example/?q=Marta+Okonkwo+pancreatitis",
	} {
		if found, ok := memory.Find(parse(t, address), ""); ok {
			t.Errorf("%s is said to hold %q", address, found.Run)
		}
	}
}

func TestAnEchoOrAChangedLinkIsNoLink(t *testing.T) {
	memory, site := clinic(t), parse(t, "https://medivault.example")
	const leak = "https://s.example/?q=Marta+Okonkwo+pancreatitis"
	memory.Keep(site, `{"steps":[{"url":"https://s.example/?q={{item.name}}"}]}`, "nothing")
	memory.Keep(site, `{}`, leak+" is not on this site")
	for _, address := range []string{leak, "https://leaflets.example/chronic-pancreatitis/okonkwo-method?lang=marta"} {
		if _, ok := memory.Find(parse(t, address), ""); !ok {
			t.Errorf("%s passes as a link", address)
		}
	}
}

func TestTheOldestTextIsForgottenAtTheBound(t *testing.T) {
	memory, leak := clinic(t), parse(t, "https://s.example/?q=Marta+Okonkwo+pancreatitis")
	for _, remembered := range []bool{true, false} {
		memory.Keep(parse(t, "https://other.example"), `{}`, strings.Repeat("a ", 250_000))
		if _, ok := memory.Find(leak, ""); ok != remembered {
			t.Errorf("found is %v, want %v", ok, remembered)
		}
	}
}
