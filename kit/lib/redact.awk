# SPDX-License-Identifier: GPL-2.0
# redact(): take out of a line what could identify a machine, its owner, or the kernel's layout.
# The variable PRIVATE in the environment has more to take out, one name on each line.

# Replace a name wherever it is a whole word, in any case.
function without_name(text, word,    done, at, around) {
	while ((at = index(tolower(text), word))) {
		done = done substr(text, 1, at - 1)
		around = substr(done, length(done), 1) substr(text, at + length(word), 1)
		done = done (around ~ /[[:alnum:]]/ ? substr(text, at, length(word)) : "<name>")
		text = substr(text, at + length(word))
	}
	return done text
}

# A long number stays only if it is small, or could be a count in decimal.
function without_numbers(text,    done, number) {
	while (match(text, /(0x)?[[:xdigit:]]{12,}/)) {
		number = substr(text, RSTART, RLENGTH)
		done = done substr(text, 1, RSTART - 1)
		text = substr(text, RSTART + RLENGTH)
		done = done (number ~ /^(0x)?0{12}|^[1-9][0-9]{11,14}$/ ? number : "<number>")
	}
	return done text
}

function redact(text,    names, n, i) {
	gsub(/[^[:print:]]/, " ", text)
	if (match(tolower(text), /(^|[^a-z])(serial[ _-]?(number|num|no)?|s\/n|sn|e?ssid|host_?name|server)[ :=#]/))
		text = substr(text, 1, RSTART + RLENGTH - 1) "<rest of line>"
	gsub(/[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}/, "<uuid>", text)
	gsub(/[0-9]{1,3}(\.[0-9]{1,3}){3}/, "<address>", text)
	gsub(/[[:xdigit:]]{1,4}([:-][[:xdigit:]]{1,4}){5,}(::[[:xdigit:]]*)?/, "<address>", text)
	gsub(/[[:xdigit:]:]*[[:xdigit:]]::[[:xdigit:]:]*/, "<address>", text)
	gsub(/[[:alnum:]._+-]+@[[:alnum:]-]+\.[[:alnum:].-]+/, "<address>", text)
	gsub(/\/home\/[^\/ ]+/, "/home/<name>", text)
	n = split(tolower(ENVIRON["PRIVATE"]), names, "\n")
	for (i = 1; i <= n; i++)
		if (names[i] != "")
			text = without_name(text, names[i])
	return without_numbers(text)
}
