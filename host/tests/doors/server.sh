# An MCP server that runs nothing. Its arguments are its `tools/list` result and, if any, a file with each call's.
while read -r message; do
    case $message in
        *'"method":"initialize"'*)
            result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"idle","version":"1"}}' ;;
        *'"method":"tools/list"'*) result=$1 ;;
        *'"method":"tools/call"'*) if [ "$2" ]; then result=$(cat "$2"); else result='{"content":[]}'; fi ;;
        *) continue ;;
    esac
    id=${message#*\"id\":}
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%[,\}]*}" "$result"
done
