import js from '@eslint/js'
import globals from 'globals'

const pageScripts = 'hostfuncs/browser/**/scripts/*.js'

export default [
  { ignores: ['.ci/.tools/', 'dist/'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { ignores: [pageScripts], languageOptions: { globals: globals.node } },
  {
    files: [pageScripts],
    languageOptions: { sourceType: 'script', globals: globals.browser },
    // Each declares one function, which the host calls.
    rules: { 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  { files: ['**/testdata/**/*.js'], languageOptions: { globals: { ...globals.browser, ...globals.serviceworker } } },
]
