import js from '@eslint/js'
import globals from 'globals'

const pageScripts = 'hostfuncs/browser/**/scripts/*.js'
const testPages = '**/testdata/**/*.js'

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
  { ignores: [pageScripts, testPages], languageOptions: { globals: globals.node } },
  { files: [pageScripts], languageOptions: { sourceType: 'script', globals: globals.browser } },
  { files: [testPages], languageOptions: { globals: { ...globals.browser, ...globals.serviceworker } } },
]
