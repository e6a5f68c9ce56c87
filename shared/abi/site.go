package abi

import "airlock/shared/effect"

// SiteInput is the input of every export that works on one site.
type SiteInput struct {
	Site Site `msgpack:"site"`
	// Args is the tool's arguments, as a JSON object.
	Args string `msgpack:"args,omitempty"`
	// Playbook is the stored file; its Content is nil where there is none yet.
	Playbook File `msgpack:"playbook"`
	// Now is the time of the call: RFC 3339, UTC, whole seconds.
	Now string `msgpack:"now"`
	// Update is an earlier call's Output.Update, for playbook_merge.
	Update string `msgpack:"update,omitempty"`
	// Job is set where the call replays, and the host keeps a journal.
	Job *Job `msgpack:"job,omitempty"`
	// MaxResultBytes, if set, bounds the result's text.
	MaxResultBytes int `msgpack:"maxResultBytes,omitempty"`
}

// ListInput is the input of playbook_list.
type ListInput struct {
	Playbooks []File `msgpack:"playbooks,omitempty"`
}

// File is a stored file as it lies on disk. Its name is only for messages.
type File struct {
	Name    string `msgpack:"name"`
	Content []byte `msgpack:"content"`
}

// Site is the host's record of a site. The guest reads it and cannot add to it.
type Site struct {
	Origin string `msgpack:"origin"`
	// APIOrigins are the other origins that replay may call.
	APIOrigins []string `msgpack:"apiOrigins,omitempty"`
	// SignInOrigins are those through which the host may renew a session, at Request.Refresh.
	SignInOrigins []string `msgpack:"signInOrigins,omitempty"`
	// Rules tell reads from writes, and hold the standing approvals.
	Rules  effect.Rules `msgpack:"rules"`
	Tokens []Token      `msgpack:"tokens,omitempty"`
}

// Where a token is sent.
const (
	InHeader = "header"
	InForm   = "form"
	InQuery  = "query"
)

// TokenUse names the place in a request that carries a token.
type TokenUse struct {
	In string `msgpack:"in" json:"in"`
	// Name is lower case for a header.
	Name string `msgpack:"name" json:"name"`
}

// Token records where a page sent a token and where its value lives; never the value.
type Token struct {
	Origin string `msgpack:"origin" json:"origin"`
	In     string `msgpack:"in" json:"in"`
	Name   string `msgpack:"name" json:"name"`
	// Path is the form's action, for a form field: apps may issue one token for each form.
	Path   string      `msgpack:"path,omitempty" json:"path,omitempty"`
	Source TokenSource `msgpack:"source" json:"source"`
}

// Where a token's value lives.
const (
	SourceCookie         = "cookie"         // the cookie named Key
	SourceLocalStorage   = "localStorage"   // the item named Key, at Path inside its JSON
	SourceSessionStorage = "sessionStorage" // likewise, while the process that opened the sign-in window runs
	SourceMeta           = "meta"           // the meta tag named Key on Page
	SourceInput          = "input"          // the hidden field named Key on Page
	SourceScript         = "script"         // the string that an inline script or a data attribute on Page calls Key
	SourceHandshake      = "handshake"      // the response header named Key, from a GET of Page
	SourceApp            = "app"            // only the running app has it, so Page is loaded and watched
)

// TokenSource says how to find a token's current value.
type TokenSource struct {
	Kind string   `msgpack:"kind" json:"kind"`
	Key  string   `msgpack:"key,omitempty" json:"key,omitempty"`
	Path []string `msgpack:"path,omitempty" json:"path,omitempty"`
	// Prefix stands before the value, such as "Bearer ".
	Prefix string `msgpack:"prefix,omitempty" json:"prefix,omitempty"`
	// Decode says that the stored value is URL-encoded and the sent one is not.
	Decode bool   `msgpack:"decode,omitempty" json:"decode,omitzero"`
	Page   string `msgpack:"page,omitempty" json:"page,omitempty"`
}
