package reading

import "strings"

// stopWords say nothing of what a question is about. In other languages they weigh little because they are common.
const stopWords = " a about am an and any are as at be been being but by can could did do does doing for from " +
	"get had happen happens has have he her his how i if in into is it its many me might much my of on or our s " +
	"she should so some someone something t than that the their them then there these they this those to us was " +
	"we were what when where whether which who whom whose why will with would you your "

// stopCharacters do the same in Chinese. The longer of two comes first.
const stopCharacters = "为什么 怎么样 怎么办 是不是 什么 怎么 如何 怎样 哪些 哪个 哪里 是否 可以 请问 多少 应该 的 了 吗 呢 是 我 你"

// endings are left off an English word, so that "removing" finds "removed". The longer of two comes first.
const endings = "ations ation ively ments ities ment ness able ance ence ions ing ies ied ion ity ers est " +
	"ed es ly er al e s y"

// irregular lists the forms of words that their endings do not give, a word to a line.
const irregular = `
 go goes went gone going
 use uses used using
 die died dies dying dead death
 begin began begun
 become became
 break broke broken
 bring brought
 build built
 buy bought
 catch caught
 child children
 choose chose chosen choice
 come came
 draw drew drawn
 drive drove driven
 eat ate eaten
 fall fell fallen
 feel felt
 find found
 foot feet
 freeze froze frozen
 give gave given
 grow grew grown growth
 hide hid hidden
 hold held
 index indices
 keep kept
 know knew known
 lead led
 leave left
 lose lost loss
 make made
 man men
 mean meant
 meet met
 pay paid
 people person
 rise rose risen
 run ran
 say said
 see saw seen
 sell sold sale
 send sent
 speak spoke spoken
 spend spent
 take took taken
 teach taught
 tell told
 think thought
 throw threw thrown
 try tries tried
 win won
 woman women
 write wrote written
`

// synonyms lists common words for which a text may well have another, a meaning to a line.
const synonyms = `
 advantage benefit pros
 disadvantage drawback downside cons
 allow permit let enable
 avoid prevent
 begin start launch
 big large huge
 small little tiny
 buy purchase acquire
 cause reason because
 change modify alter edit
 check verify test
 choose select pick
 company business firm
 cost price fee pay
 create make build generate
 delete remove erase drop
 disable off
 doctor physician
 end finish stop terminate
 error fail failure
 fast quick speed rapid
 fix repair solve resolve
 folder directory
 found establish
 happen occur
 idea concept
 important essential crucial
 increase raise grow
 kid child
 limit maximum most
 mistake error
 name call
 need require must
 often frequent
 omit skip exclude
 option parameter argument flag setting
 problem issue trouble
 recommend suggest advise
 reduce lower decrease
 researcher scientist scholar
 risk danger harm
 safe secure
 save store
 show display print
 staff employee worker
 whole entire
 year annual
 删除 移除 卸载
 修改 更改 改变
 创建 新建 建立
 设置 配置
 目录 文件夹
 查看 显示
 价格 费用
 优点 好处 优势
 缺点 坏处
 使用 利用
 原因 因为
`

// stemLength leaves off an English ending, and the letter that is doubled before it.
func stemLength(word string) int {
	const shortest = 3
	for ending := range strings.FieldsSeq(endings) {
		stem, found := strings.CutSuffix(word, ending)
		if !found || len(stem) < shortest || len(stem) == shortest && len(ending) > 1 && ending != "ing" {
			continue
		}
		if last := len(stem) - 1; len(ending) > 1 && last >= shortest && stem[last] == stem[last-1] &&
			strings.IndexByte("lsfz", stem[last]) < 0 {
			return last
		}
		return len(stem)
	}
	return len(word)
}

// relatives gives the other words of each line of a table that has a word with this one's stem.
func relatives(table, word string) (found []string) {
	stem := word[:stemLength(word)]
	for line := range strings.Lines(table) {
		if !strings.Contains(line, " "+stem) {
			continue
		}
		others, has := []string{}, false
		for other := range strings.FieldsSeq(line) {
			if other[:stemLength(other)] == stem {
				has = true
			} else {
				others = append(others, other)
			}
		}
		if has {
			found = append(found, others...)
		}
	}
	return found
}
