# An MCP server that runs nothing. Its argument is its `tools/list` result.
while read -r message; do
    case $message in
        *'"method":"initialize"'*)
            result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"idle","version":"1"}}' ;;
        *'"method":"tools/list"'*) result=$1 ;;
        *'"method":"tools/call"'*) result='{"content":[]}' ;;
        *) continue ;;
    esac
    id=${message#*\"id\":}
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%[,\}]*}" "$result"
done
