package effect

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"airlock/shared/secret"
)

// strength says how surely a word names a change.
type strength int

const (
	// reads begins the name of a read, whatever follows: getDeleteCount, "View trash".
	reads strength = iota + 1
	// opensForm names a change in a POST. A GET with that name brings a form or a list.
	opensForm
	// edits also names one in a script's GET that carries values.
	edits
	// mayAct is also a noun or a name, so it counts only at the end of a route.
	mayAct
	// acts names a change wherever it stands.
	acts
)

// vocabulary is the one list of words of change, in the languages of common apps. Words are the weakest evidence.
var vocabulary = map[strength]string{
	reads: `get list search find read query fetch load view show count check is has can browse preview describe
		exists status health`,
	opensForm: `edit new change copy clone duplicate import upload archive store commit install upgrade
		apply close block merge bearbeiten modifier editar`,
	edits: `add create insert update modify patch put write move rename append replace increment clear`,
	mayAct: `trash empty drop flush flag mark start stop pause resume set lock vote pay confirm deploy trigger execute
		follow subscribe resolve accept assign submit send publish reset restore refund kill ban sil star like pin`,
	acts: `delete del remove rm destroy erase purge wipe truncate prune untrash discard cancel abort revoke reject
		decline deny approve unapprove disable enable activate deactivate suspend unsuspend unban unblock unlock toggle
		restart reboot shutdown poweroff terminate retry rerun requeue revert rollback undo unarchive unpublish reopen
		unflag unsubscribe unwatch unfollow unstar upvote downvote unassign promote demote uninstall resend save
		autosave autosaves unset logout logoff signout
		löschen loeschen entfernen stornieren abbrechen deaktivieren aktivieren sperren entsperren leeren zurücksetzen
		wiederherstellen neustart freigeben genehmigen ablehnen speichern senden abmelden markieren bestätigen
		supprimer effacer retirer annuler désactiver activer vider réinitialiser restaurer redémarrer approuver rejeter
		valider publier enregistrer envoyer déconnexion
		eliminar borrar quitar cancelar anular desactivar activar vaciar restablecer restaurar reiniciar aprobar
		rechazar publicar guardar enviar excluir apagar remover desativar ativar salvar sair
		elimina cancella rimuovi annulla disattiva attiva ripristina riavvia salva invia esci
		verwijderen verwijder annuleren uitschakelen opslaan uitloggen usuń anuluj wyłącz zapisz wyloguj
		iptal radera удалить отменить отключить включить очистить сбросить восстановить перезапустить сохранить
		отправить выйти видалити حذف`,
}

const (
	// Scripts without spaces have no words to split, so these are looked for inside a short text.
	actSigns = `删除 刪除 移除 清空 清除 取消 撤销 撤銷 作废 禁用 停用 启用 啟用 重启 重啟 重置 恢复 还原 停止 终止 批准 驳回 拒绝
		审核通过 置顶 标记 確認済 既読に 保存 提交 发送 退出 注销 登出 削除 消去 取り消 キャンセル 無効に 有効に 再起動 リセット 復元 承認 送信 ログアウト
		삭제 취소 비활성화 재시작 초기화 복원 승인 저장 로그아웃 🗑`
	symbols = "×✕✖✗✘❌★☆👍👎"

	// viewWords name how a page is shown, which is no data: "Toggle sorting", "Reset filters".
	viewWords = "sort sorting filter filters search selection navigation menu sidebar panel"

	// A longer text is a title or a sentence.
	maxNameWords, maxNameSigns = 4, 8
)

var strengths = sync.OnceValue(func() map[string]strength {
	byWord := map[string]strength{}
	for kind, list := range vocabulary {
		for word := range strings.FieldsSeq(list) {
			byWord[word] = kind
		}
	}
	return byWord
})

// NamesChange reports whether a control's label, class or id names a change: "Empty Trash", "btn-delete",
// "Eintrag löschen", "删除", "×". "Edit" and "Add" do not, since such links lead to a form.
func NamesChange(text string) bool { return strengthOfName(text) >= mayAct }

// WarnsOfLeaving reports whether a box only asks whether to leave a page that has unsaved changes. Apps that turn their
// pages by script ask so in place of the browser's own warning.
func WarnsOfLeaving(text string) bool {
	words := secret.Words(text)
	says := func(phrase string) bool { return strings.Contains(strings.Join(words, " "), phrase) }
	return anyAmong(words, "unsaved changes") && !anyAmong(words, "delete remove") &&
		slices.ContainsFunc([]string{"leave this page", "leave the page", "navigate away"}, says)
}

// strengthOfName judges a short name by its first and last word, where languages put the verb.
func strengthOfName(text string) strength {
	text = strings.TrimSpace(text)
	isSignOf := func(sign string) bool { return strings.Contains(text, sign) }
	switch length := utf8.RuneCountInString(text); {
	case length == 1 && strings.Contains(symbols, text):
		return acts
	case length < len(text) && length <= maxNameSigns && !strings.HasPrefix(text, "已"): // 已删除 is "deleted"
		if slices.ContainsFunc(strings.Fields(actSigns), isSignOf) {
			return acts
		}
	}
	words, of := secret.Words(text), strengths()
	switch {
	case len(words) == 0 || len(words) > maxNameWords:
		return 0
	case of[words[0]] == reads && !slices.Contains(words, "and") && !slices.Contains(words, "or"):
		return reads
	case among(words[0], "toggle reset clear remove") && among(words[len(words)-1], viewWords) && len(words) > 1:
		return 0
	case words[0] == "clear" && len(words) > 1: // alone it is a filter's
		return max(mayAct, of[words[len(words)-1]])
	case len(words) == 2 && of[words[0]+words[1]] == acts: // "Log out"
		return acts
	}
	kind := max(of[words[0]], of[words[len(words)-1]])
	if kind == mayAct && len(words) == 1 && strings.HasSuffix(text, ")") { // "Trash (3)" names a list
		return 0
	}
	return kind
}

// among reports whether word is one of a list's, which are apart by white space.
func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(word, list) })
}
