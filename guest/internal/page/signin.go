package page

import (
	"cmp"
	"slices"

	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// The words for signing in and out, folded, in the languages of common apps.
var (
	signInWords = []string{
		"login", "signin", "logon", "signon", "anmeld", "einloggen", "connexion", "connecter", "iniciarses", "entrar",
		"acceder", "accedi", "inloggen", "zaloguj", "loggain", "giriş", "войти", "вход", "登录", "登入", "登錄", "ログイン",
		"サインイン", "로그인",
	}
	signOutWords = []string{
		"logout", "signout", "logoff", "abmelden", "ausloggen", "déconne", "cerrarses", "uitloggen", "wyloguj",
		"loggaut", "çıkış", "выйти", "выход", "退出", "登出", "注销", "ログアウト", "サインアウト", "로그아웃",
	}
)

// IsPassword reports whether the element is a password field.
func (n *Node) IsPassword() bool { return n.Tag == "input" && n.Is(abi.NodeSecret) }

// AsksForSignIn tells a sign-in page from one that merely has a password field, such as a page of settings.
func (p *Page) AsksForSignIn() bool {
	var passwords []*Node
	for n := range p.All {
		if n.IsPassword() && n.showsWithAllAround() {
			passwords = append(passwords, n)
		}
	}
	if len(passwords) != 1 {
		return false
	}
	// A sign-in asks for a name, and at most for a tenant and a code too.
	const mostFields, fewLinks = 3, 10
	form := cmp.Or(passwords[0].Closest(func(at *Node) bool { return at.Tag == "form" }), passwords[0].Document.Root)
	fields := form.shown(func(n *Node) bool { return n.isTextField() && !n.IsPassword() })
	buttons := form.shown(func(n *Node) bool { return n.Role == "button" || n.Role == Clickable })
	root := form.Closest(func(at *Node) bool { return at.Parent == nil })
	switch {
	case len(fields) > mostFields || len(root.shown(signsOut)) > 0:
		return false
	case slices.ContainsFunc(buttons, func(n *Node) bool { return says(n.Name(), signInWords) }):
		return true
	case root.Holds(signsOut) || passwords[0].Attr("autocomplete") == "new-password":
		return false
	case says(form.Attr("action")+form.Attr("id"), signInWords):
		return true
	case slices.ContainsFunc(buttons, savesChange):
		return false
	}
	titles := root.shown(func(n *Node) bool { return n.Role == "heading" && says(n.Line(), signInWords) })
	// In any other language, it is a name and a password on a page with little else.
	return len(titles) > 0 || len(fields) == 1 && len(root.shown((*Node).IsLink)) < fewLinks
}

// shown returns the visible elements inside that fit.
func (n *Node) shown(fits func(*Node) bool) (found []*Node) {
	n.Walk(func(inner *Node) bool {
		if inner.Shows && fits(inner) {
			found = append(found, inner)
		}
		return inner.Shows
	})
	return found
}

func says(text string, words []string) bool { return prose.Mentions(prose.Fold(text), words...) }

func signsOut(n *Node) bool { return n.IsControl() && says(n.Name()+n.Attr("href"), signOutWords) }

// savesChange passes over "Submit" and "Cancel", which any form may have.
func savesChange(button *Node) bool {
	name := button.Name()
	return prose.Mentions(name, "update", "change", "create", "add", "apply") ||
		effect.NamesChange(name) && !prose.OneOf(prose.Fold(name), "submit send cancel reset")
}
