echo '{"word": "blue"}'
