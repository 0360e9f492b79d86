#!/bin/sh
# Prints the manual page, cleave(1), from the help of the program that $1 names.
set -eu
cleave=$1
version=$("$cleave" --version)

# Options become tagged paragraphs, and other indented lines stay as they are laid out.
help_to_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e "s/^\\./\\\\\\&./" \
        -e 's/`\([^`]*\)`/\\fB\1\\fR/g' |
        awk '
            function unfill(on) { if (on != unfilled) print on ? ".nf" : ".fi"; unfilled = on }
            /^Options:$/ { options = 1; next }
            /^$/ { unfill(0); options = 0; paragraph = 1; next }
            options {
                has_value = $2 ~ /^[A-Z][^a-z]*$/
                tag = "\\fB" $1 "\\fR" (has_value ? " \\fI" $2 "\\fR" : "")
                $1 = ""
                if (has_value) $2 = ""
                sub(/^ +/, "")
                print ".TP\n" tag "\n\\&" $0
                next
            }
            paragraph { print ".PP"; paragraph = 0 }
            /^Usage: / { sub(/^Usage: /, ""); print "\\fB" $0 "\\fR"; next }
            { unfill(/^  /); print }
            END { unfill(0) }'
}

cat <<END
.TH CLEAVE 1 "" "$version" "User Commands"
.nh
.ad l
.SH NAME
cleave \\- a partitioned data store that speaks the DynamoDB API
.SH SYNOPSIS
.B cleave
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
.B cleave serve
runs a router, which any DynamoDB client can use.
It keeps tables on shards, which are embedded in it or are PostgreSQL databases.
How a table is partitioned is a setting, and can change while the table is serving.
.SH COMMANDS
END

for command in $("$cleave" --help | sed -n 's/^  \([a-z][a-z-]*\)  *[A-Z].*/\1/p'); do
    echo ".SS cleave $command"
    "$cleave" "$command" --help | help_to_roff
done

cat <<'END'
.SH ENVIRONMENT
.TP
.B CLEAVE_ENDPOINT
The router that commands talk to, unless \fB\-\-endpoint\fR names one.
.TP
.BR AWS_ACCESS_KEY_ID ", " AWS_SECRET_ACCESS_KEY
The key that commands sign with.
.TP
.B AWS_CA_BUNDLE
Certificates for commands to trust, in place of the system's.
.TP
.BR PGPASSFILE ", " PGPASSWORD
Where libpq finds the passwords of PostgreSQL shards.
.SH FILES
.TP
.I /etc/default/cleave
The options of the systemd service.
.TP
.I /var/lib/cleave
The service's data.
.SH EXIT STATUS
0 if the command was done, 1 if it failed, and 2 for wrong usage.
.SH SEE ALSO
The guides in
.IR share/doc/cleave/docs ,
under the installation's prefix.
END
