exports['"}],\\ </script>\n\u2028\ud800é'] = () => {};
