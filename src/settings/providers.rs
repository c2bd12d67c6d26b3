//! Well-known providers: where each one serves each dialect. Model names expire, so none is here.

use url::Url;

use crate::records::{Dialect, MediaType};

#[derive(Debug)]
pub struct KnownProvider {
    /// What `wave setup --provider` takes.
    pub name: &'static str,
    pub title: &'static str,
    /// The dialect in which it does best.
    pub dialect: Dialect,
    /// The variable in which its own documentation keeps the key. A local server has none.
    pub key_variable: Option<&'static str>,
    /// The images that it takes, where that is fewer than wave may send.
    pub(super) formats: Option<&'static [MediaType]>,
    pub(super) min_side: Option<u32>,
    origin: &'static str,
    /// The base's path for Chat Completions, Messages and Responses.
    paths: [&'static str; 3],
}

const V1: [&str; 3] = ["/v1"; 3];
const MESSAGES_APART: [&str; 3] = ["/v1", "/anthropic", "/v1"];
const PNG_AND_JPEG: &[MediaType] = &MediaType::PORTABLE;

const DASHSCOPE: KnownProvider = KnownProvider {
    paths: ["/compatible-mode/v1", "/apps/anthropic", "/compatible-mode/v1"],
    formats: Some(PNG_AND_JPEG),
    min_side: Some(11),
    ..hosted(
        "dashscope",
        "Qwen on DashScope, China",
        "https://dashscope.aliyuncs.com",
        "DASHSCOPE_API_KEY",
    )
};
const ZAI: KnownProvider = KnownProvider {
    paths: ["/api/paas/v4", "/api/anthropic", "/api/v1"],
    ..hosted("zai", "GLM on Z.ai", "https://api.z.ai", "ZAI_API_KEY")
};

pub static PROVIDERS: [KnownProvider; 14] = [
    KnownProvider {
        dialect: Dialect::Responses,
        ..hosted("openai", "OpenAI", "https://api.openai.com", "OPENAI_API_KEY")
    },
    KnownProvider {
        dialect: Dialect::Messages,
        ..hosted("anthropic", "Anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY")
    },
    KnownProvider {
        paths: ["/v1beta/openai"; 3],
        formats: Some(&[MediaType::Png, MediaType::Jpeg, MediaType::Webp]),
        ..hosted(
            "gemini",
            "Google Gemini",
            "https://generativelanguage.googleapis.com",
            "GEMINI_API_KEY",
        )
    },
    KnownProvider {
        paths: ["", "/anthropic", ""],
        ..hosted("deepseek", "DeepSeek", "https://api.deepseek.com", "DEEPSEEK_API_KEY")
    },
    KnownProvider {
        paths: ["/api/v1"; 3],
        ..hosted("openrouter", "OpenRouter", "https://openrouter.ai", "OPENROUTER_API_KEY")
    },
    DASHSCOPE,
    KnownProvider {
        name: "dashscope-intl",
        title: "Qwen on DashScope, international",
        origin: "https://dashscope-intl.aliyuncs.com",
        ..DASHSCOPE
    },
    KnownProvider {
        paths: MESSAGES_APART,
        ..hosted("moonshot", "Kimi on Moonshot", "https://api.moonshot.ai", "MOONSHOT_API_KEY")
    },
    ZAI,
    KnownProvider {
        paths: ZAI.paths,
        ..hosted("zhipu", "GLM on Zhipu, China", "https://open.bigmodel.cn", "ZHIPUAI_API_KEY")
    },
    KnownProvider {
        paths: MESSAGES_APART,
        ..hosted("minimax", "MiniMax", "https://api.minimax.io", "MINIMAX_API_KEY")
    },
    KnownProvider {
        formats: Some(PNG_AND_JPEG),
        ..local("ollama", "Ollama on this computer", "http://localhost:11434")
    },
    KnownProvider {
        formats: Some(PNG_AND_JPEG),
        ..local("llama.cpp", "llama.cpp on this computer", "http://localhost:8080")
    },
    local("vllm", "vLLM on this computer", "http://localhost:8000"),
];

const fn local(name: &'static str, title: &'static str, origin: &'static str) -> KnownProvider {
    KnownProvider {
        name,
        title,
        dialect: Dialect::Chat,
        key_variable: None,
        formats: None,
        min_side: None,
        origin,
        paths: V1,
    }
}

const fn hosted(
    name: &'static str,
    title: &'static str,
    origin: &'static str,
    key_variable: &'static str,
) -> KnownProvider {
    KnownProvider { key_variable: Some(key_variable), ..local(name, title, origin) }
}

impl KnownProvider {
    pub fn named(name: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The provider that has `base` as one of its bases, with or without `/v1`.
    pub fn serving(base: &Url) -> Option<&'static Self> {
        let bare = |path: &str| path.trim_end_matches('/').trim_end_matches("/v1").to_owned();
        let (origin, path) = (base.origin().ascii_serialization(), bare(base.path()));
        PROVIDERS.iter().find(|provider| {
            provider.origin == origin && provider.paths.iter().any(|known| bare(known) == path)
        })
    }

    pub fn base(&self, dialect: Dialect) -> String {
        format!("{}{}", self.origin, self.path(dialect))
    }

    pub(super) fn path(&self, dialect: Dialect) -> &'static str {
        let [chat, messages, responses] = self.paths;
        match dialect {
            Dialect::Chat => chat,
            Dialect::Messages => messages,
            Dialect::Responses => responses,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_base_leads_back_to_its_provider() {
        for provider in &PROVIDERS {
            for dialect in Dialect::ALL {
                let base = Url::parse(&provider.base(dialect)).unwrap();
                assert_eq!(KnownProvider::serving(&base).unwrap().name, provider.name);
            }
        }
        let serving = |url| KnownProvider::serving(&Url::parse(url).unwrap());
        let deepseek = serving("https://api.deepseek.com/v1").unwrap();
        assert_eq!(deepseek.base(Dialect::Messages), "https://api.deepseek.com/anthropic");
        assert!(serving("https://api.deepseek.com/beta").is_none());
        assert!(serving("https://api.deepseek.com.test").is_none());
    }
}
