package effect

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"airlock/shared/weburl"
)

// The words of change, in the languages of common apps. They are the weakest evidence, so structure comes first.
const (
	// actWords name a change wherever they stand.
	actWords = `delete del remove rm destroy erase purge wipe drop truncate empty flush prune trash untrash discard
		cancel abort revoke reject decline deny approve unapprove accept confirm disable enable activate deactivate
		suspend unsuspend ban unban unblock lock unlock toggle restart reboot shutdown poweroff start stop kill
		terminate pause resume retry rerun requeue trigger execute reset restore revert rollback undo unarchive publish
		unpublish reopen resolve mark flag unflag subscribe unsubscribe unwatch follow unfollow unstar vote upvote
		downvote assign unassign promote demote uninstall deploy pay refund send resend save autosave set unset submit
		logout logoff signout
		löschen loeschen entfernen stornieren abbrechen deaktivieren aktivieren sperren entsperren leeren zurücksetzen
		wiederherstellen neustart freigeben genehmigen ablehnen speichern senden abmelden
		supprimer effacer retirer annuler désactiver activer vider réinitialiser restaurer redémarrer approuver rejeter
		publier enregistrer envoyer déconnexion
		eliminar borrar quitar cancelar anular desactivar activar vaciar restablecer restaurar reiniciar aprobar
		rechazar publicar guardar enviar excluir apagar remover desativar ativar salvar sair
		elimina cancella rimuovi annulla disattiva attiva ripristina riavvia salva invia esci
		verwijderen verwijder wissen annuleren uitschakelen opslaan uitloggen usuń anuluj wyłącz zapisz wyloguj
		sil iptal radera удалить отменить отключить включить очистить сбросить восстановить перезапустить сохранить
		отправить выйти видалити حذف`
	// editWords name a change in a script's request. On a link they lead to a form or a list.
	editWords = `add create new insert update edit change modify patch put write store upload import move rename copy
		clone duplicate merge close archive clear block star watch like run apply sync install upgrade commit increment
		append replace register`
	// Scripts without spaces have no words to split, so these are looked for inside a short text.
	actSigns = `删除 刪除 移除 清空 清除 取消 撤销 撤銷 作废 禁用 停用 启用 啟用 重启 重啟 重置 恢复 还原 停止 终止 批准 驳回 拒绝
		保存 提交 发送 退出 注销 登出 削除 消去 取り消 キャンセル 無効に 有効に 再起動 リセット 復元 承認 送信 ログアウト
		삭제 취소 비활성화 재시작 초기화 복원 승인 저장 로그아웃 🗑`
	crosses = "×✕✖✗✘❌"
	// readWords begin the names of reads, whatever follows: getDeleteCount, "View trash".
	readWords = `get list search find read query fetch load view show count check is has can browse preview describe`
	// routingKeys name the query values by which one script chooses what to do.
	routingKeys = `action action2 act do op operation cmd command method task route r func function fn mode event`

	// A longer text is a title or a sentence.
	maxNameWords, maxNameSigns = 4, 8
)

type wordKind int

const (
	reads wordKind = iota + 1
	edits
	acts
)

var kindOfWord = sync.OnceValue(func() map[string]wordKind {
	kinds := map[string]wordKind{}
	for kind, list := range map[wordKind]string{reads: readWords, edits: editWords, acts: actWords} {
		for word := range strings.FieldsSeq(list) {
			kinds[word] = kind
		}
	}
	return kinds
})

// NamesChange reports whether a control's label, class or id, or a part of a route, names a change: "Empty Trash",
// "btn-delete", "Eintrag löschen", "删除", "×". "Edit" and "Add" do not, since such links lead to a form.
func NamesChange(text string) bool { return kindOfName(text) == acts }

// URLNamesChange reports whether a link's path, a routing value or a query key names a change: /vm/1/restart,
// ?action=delete, ?remove=7. Other values, such as a search's text, say nothing.
func URLNamesChange(u *weburl.URL) bool { return kindOfURL(u) == acts }

// kindOfName judges a short name by its first and last word, where languages put the verb.
func kindOfName(text string) wordKind {
	text = strings.TrimSpace(text)
	isSignOf := func(sign string) bool { return strings.Contains(text, sign) }
	switch length := utf8.RuneCountInString(text); {
	case length == 1 && strings.Contains(crosses, text):
		return acts
	case length < len(text) && length <= maxNameSigns && !strings.HasPrefix(text, "已"): // 已删除 is "deleted"
		if slices.ContainsFunc(strings.Fields(actSigns), isSignOf) {
			return acts
		}
	}
	words, kinds := splitName(text), kindOfWord()
	switch {
	case len(words) == 0 || len(words) > maxNameWords:
		return 0
	case kinds[words[0]] == reads:
		return reads
	case len(words) == 2 && kinds[words[0]+words[1]] == acts: // "Log out"
		return acts
	}
	return max(kinds[words[0]], kinds[words[len(words)-1]])
}

func kindOfURL(u *weburl.URL) (kind wordKind) {
	names := routeParts(u.Path)
	for key, values := range parsePairs(u.Query) {
		for _, value := range values {
			if isRoutingKey(key) {
				names = append(names, routeParts(value)...)
			} else if isFlag(key, value) {
				names = append(names, key)
			}
		}
	}
	for _, name := range names {
		kind = max(kind, kindOfName(name))
	}
	return kind
}

// isFlag reports whether a query key could be the command itself, as in ?delete=7. Keys that page or filter a list
// cannot, although some are verbs.
func isFlag(key, value string) bool {
	words := splitName(key)
	isListKey := func(word string) bool {
		return slices.Contains([]string{"start", "stop", "set", "empty", "resume", "flag", "mark", "new"}, word)
	}
	return value != "0" && value != "false" && len(words) <= 2 && !slices.ContainsFunc(words, isListKey)
}

// routeParts returns the segments of a route, without titles such as /wiki/Delete_old_backups and without files.
func routeParts(route string) (parts []string) {
	for segment := range strings.SplitSeq(route, "/") {
		segment = unescape(segment)
		first, _ := utf8.DecodeRuneInString(segment)
		switch extension := path.Ext(segment); {
		case unicode.IsUpper(first) && strings.ContainsAny(segment, "_ "):
		case slices.Contains(strings.Fields(".php .asp .aspx .jsp .do .cgi .pl .action .ashx .json"), extension):
			parts = append(parts, strings.TrimSuffix(segment, extension))
		case !slices.Contains(strings.Fields(fileExtensions), extension):
			parts = append(parts, segment)
		}
	}
	return parts
}

const fileExtensions = ".js .mjs .css .map .html .htm .png .gif .jpg .jpeg .webp .svg .ico .woff .woff2 .ttf .pdf .md"

func isRoutingKey(key string) bool {
	return slices.Contains(strings.Fields(routingKeys), strings.ToLower(key))
}

// splitName splits at all but letters and at camel case, and lowers the case.
func splitName(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) {
			r = ' '
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Fields(spaced.String())
}
